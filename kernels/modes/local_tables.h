/* Copying a cipher's tables to local memory, GC_COPIES times over. */
#define TABLE_ENTRIES (4 * 256)

GC_DEVICE void fill_table_entry(GC_LOCAL gc_u32 *memory, gc_u32 i, gc_u32 entry)
{
    GC_LOCAL gc_u32 *copies = memory + gc_tables_offset(i / 256, i % 256) / 4;
    GC_ROLLED
    for (gc_u32 copy = 0; copy < GC_COPIES; copy++) /* each thread starts in its own bank */
        copies[(copy + i) % GC_COPIES] = entry;
}

/* With no schedule, this wipes them. */
GC_DEVICE void fill_tables(GC_LOCAL gc_u32 *memory, GC_CONSTANT struct gc_schedule *schedule)
{
#if GC_USES_TABLES
    GC_ROLLED
    for (gc_u32 i = GC_THREAD; i < TABLE_ENTRIES; i += GC_THREADS)
        fill_table_entry(memory, i, schedule ? schedule->tables[i / 256][i % 256] : 0);
#endif
}
