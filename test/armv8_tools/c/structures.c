// Recursion, jump tables, function pointers, bit fields, copies, large frames and atomics.
#include "pi.h"

struct packet {
    int low : 5;
    unsigned middle : 11;
    long high : 40;
    int16_t samples[6];
    int8_t tag;
};

static struct packet packets[8];
static volatile int seed = 12345;
static int counter;

static int next_random(void) { return seed = (seed * 1103515245u + 12345) & 0x7fffffff; }
static int ascending(int a, int b) { return a < b; }
static int descending(int a, int b) { return a > b; }
static int (*volatile orders[])(int, int) = {ascending, descending};
static long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static void sort(int16_t *items, int count, int (*before)(int, int)) {
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && before(items[j], items[j - 1]); j--) {
            int16_t item = items[j];
            items[j] = items[j - 1];
            items[j - 1] = item;
        }
}

static unsigned interpret(const char *program, unsigned value) {
    for (; *program; program++) switch (*program) {
        case 'a': value += 3; break;
        case 'b': value *= value; break;
        case 'c': value = -value; break;
        case 'd': value ^= 0x5a5a; break;
        case 'e': value <<= 2; break;
        case 'f': value /= 3; break;
        case 'g': put('g'); break;
        case 'h': value -= seed; break;
        case 'i': value |= 64; break;
        case 'j': value >>= 1; break;
        case 'k': value &= 0xfff; break;
        case 'l': value = ~value; break;
        default: value++;
    }
    return value;
}

static int count_primes(int limit) {
    char composite[limit];
    int count = 0;
    memset(composite, 0, limit);
    for (int n = 2; n < limit; n++)
        if (!composite[n]) {
            count++;
            for (int multiple = n * n; multiple < limit; multiple += n) composite[multiple] = 1;
        }
    return count;
}

static void test(void) {
    for (unsigned i = 0; i < 8; i++) {
        struct packet made = {next_random(), next_random(), -77L * next_random(), {0}, i * 40};
        for (int j = 0; j < 6; j++) made.samples[j] = next_random() >> 8;
        sort(made.samples, 6, orders[i % 2]);
        packets[7 - i] = made;
    }
    for (struct packet *p = packets; p < packets + 8; p++)
        print("%d %d %l %d %d %d\n", p->low, p->middle, (long)p->high, p->samples[0],
              p->samples[5], p->tag);
    print("%l %d\n", fibonacci(seed % 2 + 12), count_primes(5000 + seed % 2));
    print("%d\n", interpret("abcdefghijklz", seed));
    int expected = 5;
    __atomic_fetch_add(&counter, 5, __ATOMIC_SEQ_CST);
    __atomic_compare_exchange_n(&counter, &expected, 9, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    print("%d\n", __atomic_load_n(&counter, __ATOMIC_ACQUIRE));
}
