#include "io/convert/convert.h"

#include <stdlib.h>

#include "io/filter/paste.h"

static gc_status get_key(struct gc_conversion *conversion, const struct gc_request *request)
{
    const struct gc_format *format = request->format;
    struct gc_source **top = &conversion->input.source;

    if (request->direction == GC_ENCRYPT)
        return format->write_header(&conversion->key, &conversion->header, request->params);
    gc_status status = gc_paste_push(&conversion->input);
    if (status == GC_OK)
        status = gc_filters_push_decoders(top, request->filters);
    if (status != GC_OK)
        return status;
    status = format->read_header(&conversion->key, &conversion->header, top, request->params);
    if (status != GC_OK || !request->next_params)
        return status;
    return format->write_header(&conversion->next_key, &conversion->header, request->next_params);
}

static gc_status begin_output(struct gc_conversion *conversion, const struct gc_request *request)
{
    struct gc_output *output = conversion->transfer.output = &conversion->output;
    const struct gc_header *header = &conversion->header;
    unsigned filters = request->filters;

    if (request->direction == GC_DECRYPT && !request->next_params)
        return GC_OK;
    if (request->next_params && conversion->input.source && conversion->input.source->below)
        filters = GC_FILTER_ARMOR; /* the one filter that a header reader stacks */
    gc_status status = gc_filters_push_encoders(&output->sink, filters,
                                                gc_engine_workers(request->transfer.engine));
    if (status != GC_OK || header->size == 0)
        return status;
    return output->sink->write(output->sink, header->bytes, header->size);
}

static gc_status write_payload(struct gc_conversion *conversion, const struct gc_request *request)
{
    struct gc_transfer *transfer = &conversion->transfer;

    conversion->payload_start = gc_input_position(&conversion->input);
    *transfer = request->transfer;
    transfer->key = conversion->key;
    transfer->next_key = conversion->next_key;
    transfer->input = &conversion->input;

    /*
     * A seekable input's end is tested first, to fail fast. But verified chunks are worth having,
     * so an output that cannot be taken back gets all of those before the damage.
     */
    bool verifies = gc_key_cipher(conversion->key)->aead != NULL;
    gc_status status = verifies ? GC_OK : gc_transfer_check_end(transfer);
    if (status == GC_OK)
        status = conversion->open_output(conversion);
    if (status == GC_OK && verifies && (!conversion->output.sink || conversion->output.staging))
        status = gc_transfer_check_end(transfer);
    if (status == GC_OK && conversion->output.sink)
        status = begin_output(conversion, request);
    if (status != GC_OK)
        return status;
    return request->compression ? gc_compressed_run(transfer, request->compression)
                                : gc_transfer_run(transfer);
}

static gc_status write_result(struct gc_conversion *conversion, const struct gc_request *request)
{
    struct gc_output *output = &conversion->output;
    struct gc_bytes result = conversion->result;

    gc_status status = conversion->open_output(conversion);
    if (status != GC_OK || !output->sink)
        return status;
    status = begin_output(conversion, request);
    return status == GC_OK && result.size > 0
               ? output->sink->write(output->sink, result.data, result.size)
               : status;
}

gc_status gc_convert_begin(struct gc_conversion *conversion, const struct gc_request *request)
{
    conversion->start = gc_input_position(&conversion->input);
    conversion->seekable = gc_input_is_seekable(&conversion->input);
    return get_key(conversion, request);
}

gc_status gc_convert_finish(struct gc_conversion *conversion, const struct gc_request *request)
{
    gc_status status = GC_OK;

    if (conversion->result.data)
        status = write_result(conversion, request);
    else if (!request->header_only)
        status = write_payload(conversion, request);
    if (status == GC_OK && conversion->approve)
        status = conversion->approve(conversion);
    if (status == GC_OK && conversion->output.sink)
        status = gc_output_commit(&conversion->output);
    return status;
}

gc_status gc_convert(struct gc_conversion *conversion, const struct gc_request *request)
{
    gc_status status = gc_convert_begin(conversion, request);
    return status == GC_OK ? gc_convert_finish(conversion, request) : status;
}

gc_status gc_conversion_release(struct gc_conversion *conversion, gc_status status)
{
    struct gc_outcome outcome;

    gc_outcome_save(&outcome, status);
    gc_output_release(&conversion->output);
    gc_input_close(&conversion->input);
    gc_key_destroy(conversion->key);
    gc_key_destroy(conversion->next_key);
    free(conversion->header.bytes);
    return gc_outcome_restore(&outcome);
}
