// Division, long multiplies, carries, shifts, bit counts and narrow types.
#include "pi.h"

static volatile int64_t values[] = {0, 1, -7, 1000003, INT32_MIN, 0x123456789abcdef, INT64_MAX};
#define COUNT (int)(sizeof values / sizeof *values)

static uint32_t crc32(const char *text) {
    uint32_t crc = ~0u;
    while (*text) {
        crc ^= (uint8_t)*text++;
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static void combine(int64_t a, int64_t b) {
    unsigned __int128 product = (unsigned __int128)(uint64_t)a * (uint64_t)b;
    unsigned __int128 sum = product + (unsigned __int128)((__int128)a * b) - (uint64_t)b;
    print("%x %x %l", (uint64_t)(sum >> 64), (uint64_t)sum, (int64_t)(int32_t)a * (int32_t)b);
    if (b) print(" %l %l %x", a / b, a % b, (uint64_t)a / (uint64_t)b);
    uint32_t word = a, turn = b & 31;
    print(" %l %d %d", a >> (b & 63), word >> turn | word << (-turn & 31), a > 0 && b < 9);
    print(" %l %d\n", a < b ? a : ~b, __builtin_add_overflow_p(a, b, a));
}

static void test(void) {
    for (int i = 0; i < COUNT; i++) {
        int64_t a = values[i];
        print("%d %d %d %l %d", (int8_t)a, (int16_t)a, (uint16_t)a, a / 10, (int)a % 7);
        print(" %x %d", __builtin_bswap64(a), __builtin_bswap16(a));
        print(" %d %d %d\n", __builtin_clzl(a | 1), __builtin_ctz(a | 256), __builtin_clrsbl(a));
        for (int j = 0; j < COUNT; j++) combine(a, values[j]);
    }
    print("%x\n", (uint64_t)crc32("123456789"));
}
