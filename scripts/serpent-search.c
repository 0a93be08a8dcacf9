/*
 * Finds the circuits of kernels/ciphers/serpent_sboxes.h, and prints that file:
 *
 *   cc -O2 -march=native -o serpent-search scripts/serpent-search.c -lm
 *   ./serpent-search 1 60 > kernels/ciphers/serpent_sboxes.h
 *
 * A circuit is a list of gates of up to three inputs. Simulated annealing rewires one gate at a
 * time, in a way that keeps the outputs right. The arguments are a seed, and the number of runs
 * from which to keep the best for each box; 60 take about five minutes.
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { INPUTS = 4, MAX_NODES = 32, SPARE_GATES = 5, TRIES = 400, STEPS = 200000, FORMULAS = 127 };

/* What the search pays for a three-input instruction, a two-input one, and a cycle of latency. */
enum { TERNARY_COST = 6, BINARY_COST = 3, DEPTH_COST = 1 };
static const double first_temperature = 11, last_temperature = 5;

/* In encryption the linear transform gives words 0 and 2 late, and wants them back early. */
static const int even_word_delay[2] = {3, 0}, even_word_haste[2] = {2, 0};

static const char *const sboxes[8] = {
    "38f1a65bed42709c", "fc27905a1be86d34", "86793cafd1e40b52", "0fb8c963d124a75e",
    "1f83c0b6254a9e7d", "f52b4a9c03e8d671", "72c5846be91fd3a0", "1df0e82b74ca9356",
};

/* Bit i is a function's value for the input i. */
typedef uint16_t truth;
typedef int16_t truths __attribute__((vector_size(8 * sizeof(truth))));

/* A shortest way to write a function of three operands that maps zeros to zero. */
struct formula {
    uint8_t table;
    uint8_t operands; /* a bit for each that it uses */
    int size;         /* in operators; 0 is a bare operand */
    int delay[3];
    const char *operator;
    const struct formula *left, *right;
};

struct node {
    const struct formula *formula;
    uint8_t from[3];
    truth value;
};

/* The inputs, and then the gates, each after those that it reads. */
struct circuit {
    struct node nodes[MAX_NODES];
    int count;
    int outputs[4];
    bool inverse;
    int ternary, binary, depth, cost;
};

static struct formula formulas[FORMULAS]; /* the shortest first */
static uint64_t random_state;

/* SplitMix64, scaled to below `limit`. */
static uint32_t random_below(uint32_t limit)
{
    uint64_t z = random_state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((z >> 32) * limit >> 32);
}

static bool uses(const struct formula *formula, int operand)
{
    return formula->operands >> operand & 1;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* Adds those of the four ways to join `a` and `b` that are new. Returns the new count. */
static int join_formulas(int count, const struct formula *a, const struct formula *b)
{
    static const char *const operators[4] = {" ^ ", " & ", " | ", " & ~"};
    const uint8_t tables[4] = {a->table ^ b->table, a->table & b->table, a->table | b->table,
                               a->table & ~b->table};

    for (int i = 0; i < 4; i++) {
        bool known = tables[i] == 0;
        for (int j = 0; j < count; j++)
            known |= formulas[j].table == tables[i];
        if (known)
            continue;
        struct formula *joined = &formulas[count++];
        *joined = (struct formula){
            tables[i], a->operands | b->operands, a->size + b->size + 1, {0}, operators[i], a, b};
        for (int j = 0; j < 3; j++)
            joined->delay[j] = uses(joined, j) + larger(a->delay[j], b->delay[j]);
    }
    return count;
}

static void make_formulas(void)
{
    static const uint8_t operand_tables[3] = {0xaa, 0xcc, 0xf0};
    int count = 0;

    for (; count < 3; count++)
        formulas[count] = (struct formula){.table = operand_tables[count], .operands = 1 << count};
    for (int size = 1; count < FORMULAS; size++)
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                if (formulas[a].size + formulas[b].size + 1 == size)
                    count = join_formulas(count, &formulas[a], &formulas[b]);
}

/* Element i says for which inputs the node's operands spell the number i. */
static truths minterms(const struct node *nodes, const uint8_t from[3])
{
    return ((int16_t)nodes[from[0]].value ^ (truths){-1, 0, -1, 0, -1, 0, -1, 0}) &
           ((int16_t)nodes[from[1]].value ^ (truths){-1, -1, 0, 0, -1, -1, 0, 0}) &
           ((int16_t)nodes[from[2]].value ^ (truths){-1, -1, -1, -1, 0, 0, 0, 0});
}

static truth merge(truths parts)
{
    typedef uint64_t halves __attribute__((vector_size(sizeof parts)));
    uint64_t all = ((halves)parts)[0] | ((halves)parts)[1];
    all |= all >> 32;
    return (truth)(all | all >> 16);
}

static const truths minterm_bits = {1, 2, 4, 8, 16, 32, 64, 128};

static truth evaluate(const struct node *nodes, const struct node *gate)
{
    return merge(minterms(nodes, gate->from) & ((gate->formula->table & minterm_bits) != 0));
}

/* Gives `gate` a short formula that yields `wanted` wherever `care` is set, if there is one. */
static bool fit(const struct node *nodes, struct node *gate, truth wanted, truth care)
{
    truths terms = minterms(nodes, gate->from) & (int16_t)care;
    truth ones = merge(((terms & (int16_t)wanted) != 0) & minterm_bits);
    truth zeros = merge(((terms & (int16_t)~wanted) != 0) & minterm_bits);
    uint32_t ties = 0;

    if (ones & zeros)
        return false;
    for (const struct formula *next = formulas; next < formulas + FORMULAS; next++) {
        if (ties > 0 && next->size > gate->formula->size)
            break;
        if ((next->table & (ones | zeros)) == ones && random_below(++ties) == 0)
            gate->formula = next;
    }
    return ties > 0;
}

/* Copies a node and what it reads, leaving out bare operands. Returns its place in `to`. */
static int copy_node(struct circuit *to, const struct circuit *from, int index, int place[])
{
    if (index < INPUTS)
        return index;
    if (place[index] > 0)
        return place[index];

    struct node gate = from->nodes[index];
    for (int i = 0; i < 3; i++)
        gate.from[i] = uses(gate.formula, i) ? copy_node(to, from, gate.from[i], place) : 0;
    if (gate.formula->size == 0)
        return gate.from[gate.formula - formulas];
    gate.value = evaluate(to->nodes, &gate);
    to->nodes[to->count] = gate;
    return place[index] = to->count++;
}

/*
 * Counts the three-input instructions, the two-input ones, and the longest chain of those. The
 * first count includes the XOR of a key into each output, which is free where the output's gate has
 * an input to spare and no other gate reads it.
 */
static void measure(struct circuit *circuit)
{
    int delay = even_word_delay[circuit->inverse], haste = even_word_haste[circuit->inverse];
    int depth[MAX_NODES] = {delay, 0, delay, 0};
    bool read[MAX_NODES] = {false};

    circuit->ternary = circuit->count - INPUTS;
    circuit->binary = circuit->depth = 0;
    for (int n = INPUTS; n < circuit->count; n++) {
        const struct node *gate = &circuit->nodes[n];
        for (int i = 0; i < 3; i++) {
            if (!uses(gate->formula, i))
                continue;
            depth[n] = larger(depth[n], depth[gate->from[i]] + gate->formula->delay[i]);
            read[gate->from[i]] = true;
        }
        circuit->binary += gate->formula->size;
    }
    for (int i = 0; i < 4; i++) {
        int n = circuit->outputs[i];
        circuit->ternary += read[n] || circuit->nodes[n].formula->operands == 7;
        circuit->depth = larger(circuit->depth, depth[n] + (i % 2 ? 0 : haste));
    }
    circuit->cost = TERNARY_COST * circuit->ternary + BINARY_COST * circuit->binary +
                    DEPTH_COST * circuit->depth;
}

/* Puts the gates back in order, and drops those that no output needs. */
static void tidy(struct circuit *circuit)
{
    struct circuit old = *circuit;
    int place[MAX_NODES] = {0};

    circuit->count = INPUTS;
    for (int i = 0; i < 4; i++)
        circuit->outputs[i] = copy_node(circuit, &old, old.outputs[i], place);
    measure(circuit);
}

/* The inputs for which the value of node `target` reaches an output. */
static truth care_set(const struct circuit *circuit, int target)
{
    struct circuit flipped = *circuit;
    truth care = 0;

    flipped.nodes[target].value ^= 0xffff;
    for (int n = target + 1; n < circuit->count; n++)
        flipped.nodes[n].value = evaluate(flipped.nodes, &flipped.nodes[n]);
    for (int i = 0; i < 4; i++)
        care |=
            flipped.nodes[circuit->outputs[i]].value ^ circuit->nodes[circuit->outputs[i]].value;
    return care;
}

/* Lists the nodes that `target` could read without making a loop. Returns how many. */
static int list_sources(uint8_t sources[], const struct circuit *circuit, int target)
{
    bool after[MAX_NODES] = {false};
    int count = 0;

    for (int n = 0; n < circuit->count; n++) {
        const uint8_t *from = circuit->nodes[n].from;
        after[n] = n == target || after[from[0]] || after[from[1]] || after[from[2]];
        if (!after[n])
            sources[count++] = (uint8_t)n;
    }
    return count;
}

static void wire_at_random(struct node *gate, const uint8_t sources[], int count)
{
    for (int i = 0; i < 3; i++)
        gate->from[i] = sources[random_below(count)];
}

/* Tries to compute one gate from other nodes, among them a few new ones made at random. */
static bool rewire(struct circuit *circuit)
{
    int target = INPUTS + (int)random_below(circuit->count - INPUTS);
    struct node *gate = &circuit->nodes[target];
    truth care = care_set(circuit, target);
    uint8_t sources[MAX_NODES] = {0};
    int count = list_sources(sources, circuit, target);

    for (int i = 0; i < SPARE_GATES && circuit->count < MAX_NODES; i++) {
        struct node *spare = &circuit->nodes[circuit->count];
        spare->formula = &formulas[3 + random_below(1 + random_below(FORMULAS - 3))];
        wire_at_random(spare, sources, count);
        spare->value = evaluate(circuit->nodes, spare);
        sources[count++] = (uint8_t)circuit->count++;
    }
    for (int i = 0; i < TRIES; i++) {
        wire_at_random(gate, sources, count);
        if (fit(circuit->nodes, gate, gate->value, care)) {
            tidy(circuit);
            return true;
        }
    }
    return false;
}

static uint8_t add_gate(struct circuit *circuit, uint8_t a, uint8_t b, uint8_t c, truth value)
{
    struct node *gate = &circuit->nodes[circuit->count];
    *gate = (struct node){.from = {a, b, c}, .value = value};
    if (!fit(circuit->nodes, gate, value, 0xffff))
        abort();
    return (uint8_t)circuit->count++;
}

/* Each output starts as a choice, by the last input, between two functions of the other three. */
static struct circuit plain_circuit(const uint8_t box[16], bool inverse)
{
    struct circuit circuit = {
        .nodes = {{.value = 0xaaaa}, {.value = 0xcccc}, {.value = 0xf0f0}, {.value = 0xff00}},
        .count = INPUTS,
        .inverse = inverse,
    };
    for (int bit = 0; bit < 4; bit++) {
        truth output = 0;
        for (int x = 0; x < 16; x++)
            output |= ((box[x] ^ box[0]) >> bit & 1) << x;
        truth low = (output & 0xff) * 0x101, high = (output >> 8) * 0x101;
        uint8_t if_clear = add_gate(&circuit, 0, 1, 2, low);
        uint8_t if_set = add_gate(&circuit, 0, 1, 2, high & 1 ? ~high : high);
        circuit.outputs[bit] = add_gate(&circuit, if_clear, if_set, 3, output);
    }
    tidy(&circuit);
    return circuit;
}

static void anneal(struct circuit *best, struct circuit circuit)
{
    for (int step = 0; step < STEPS; step++) {
        double temperature =
            first_temperature + (last_temperature - first_temperature) * step / STEPS;
        struct circuit next = circuit;
        if (!rewire(&next))
            continue;
        if (random_below(1 << 30) < (1 << 30) * exp((circuit.cost - next.cost) / temperature))
            circuit = next;
        if (circuit.cost < best->cost)
            *best = circuit;
    }
}

static void print_name(int node)
{
    printf(node < INPUTS ? "x[%d]" : "t%d", node < INPUTS ? node : node - INPUTS);
}

static void print_formula(const struct formula *formula, const uint8_t from[3], bool nested)
{
    if (formula->size == 0) {
        print_name(from[formula - formulas]);
        return;
    }
    printf("%s", nested ? "(" : "");
    print_formula(formula->left, from, true);
    printf("%s", formula->operator);
    print_formula(formula->right, from, true);
    printf("%s", nested ? ")" : "");
}

static void print_circuit(const struct circuit *circuit, const char *name, int number)
{
    printf("\n/* %d ternary, %d binary, depth %d */\n", circuit->ternary, circuit->binary,
           circuit->depth);
    printf("GC_DEVICE void serpent_%s%d(gc_word x[4])\n{\n", name, number);
    for (int n = INPUTS; n < circuit->count; n++) {
        printf("    gc_word t%d = ", n - INPUTS);
        print_formula(circuit->nodes[n].formula, circuit->nodes[n].from, false);
        printf(";\n");
    }
    for (int i = 0; i < 4; i++)
        printf("%sx[%d] = t%d", i == 0 ? "    " : ", ", i, circuit->outputs[i] - INPUTS);
    printf(";\n}\n");
}

static void search(int number, bool inverse, unsigned long runs)
{
    uint8_t box[16] = {0};
    for (uint8_t x = 0; x < 16; x++) {
        uint8_t y = (uint8_t)strtoul((char[]){sboxes[number][x], '\0'}, NULL, 16);
        box[inverse ? y : x] = inverse ? x : y;
    }
    struct circuit plain = plain_circuit(box, inverse), best = plain;
    for (unsigned long run = 0; run < runs; run++)
        anneal(&best, plain);
    print_circuit(&best, inverse ? "inverse" : "sbox", number);
}

static bool parse_number(unsigned long *number, const char *text)
{
    char *end;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0';
}

int main(int argc, char **argv)
{
    unsigned long seed, runs;
    if (argc != 3 || !parse_number(&seed, argv[1]) || !parse_number(&runs, argv[2])) {
        fprintf(stderr, "usage: serpent-search SEED RUNS\n");
        return 2;
    }
    random_state = seed;
    make_formulas();

    printf("/*\n"
           " * Serpent's S-boxes as circuits: the output of `serpent-search %lu %lu` in scripts/.\n"
           " *\n"
           " * Each computes S(x) ^ S(0), which takes no NOT; the round keys make up for S(0).\n"
           " * Above each is what the search paid for it: see measure() there.\n"
           " */\n",
           seed, runs);
    for (int i = 0; i < 16; i++)
        search(i % 8, i >= 8, runs);
    return fflush(stdout) != 0 || ferror(stdout);
}
