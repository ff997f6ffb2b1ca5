// Serial input and output on a Raspberry Pi 3: UART0 if PORT is 0, and the mini UART if it is 1.
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define REGISTER(offset) (*(volatile uint32_t *)(0x3f000000ul + (offset)))

static volatile uint32_t __attribute__((aligned(16))) message[9];

// Sends one tag with up to three values to the firmware. Its answer is from message[5] on.
static int ask_firmware(uint32_t tag, uint32_t first, uint32_t second) {
    const uint32_t words[] = {sizeof message, 0, tag, 12, 0, first, second, 0, 0};
    for (int i = 0; i < 9; i++) message[i] = words[i];
    uint32_t letter = (uint32_t)(uintptr_t)message | 8;
    __asm__ volatile("dmb sy" ::: "memory");
    while (REGISTER(0xb898) & 0x80000000) {}
    REGISTER(0xb8a0) = letter;
    do {
        while (REGISTER(0xb898) & 0x40000000) {}
    } while (REGISTER(0xb880) != letter);
    return message[1] == 0x80000000;
}

static void set_up_serial(void) {
    REGISTER(0x200004) = (REGISTER(0x200004) & ~(077 << 12)) | (PORT ? 022 : 044) << 12;
    REGISTER(0x200094) = 0;
    for (int i = 0; i < 150; i++) __asm__ volatile("nop");
    REGISTER(0x200098) = 3 << 14;
    REGISTER(0x200098) = 0;
    if (PORT) {
        REGISTER(0x215004) |= 1;
        REGISTER(0x21504c) = 3;
        REGISTER(0x215048) = 0xc6;
        REGISTER(0x215068) = 270;
        REGISTER(0x215060) = 3;
    } else {
        REGISTER(0x201030) = 0;
        ask_firmware(0x38002, 2, 3000000);
        REGISTER(0x201044) = 0x7ff;
        REGISTER(0x201024) = 1;
        REGISTER(0x201028) = 40;
        REGISTER(0x20102c) = 7 << 4;
        REGISTER(0x201030) = 0x301;
    }
}

static void put(char c) {
    if (c == '\n') put('\r');
    while (PORT ? !(REGISTER(0x215054) & 0x20) : REGISTER(0x201018) & 0x20) {}
    REGISTER(PORT ? 0x215040 : 0x201000) = c;
}

static inline char get(void) {
    while (PORT ? !(REGISTER(0x215054) & 1) : REGISTER(0x201018) & 0x10) {}
    return REGISTER(PORT ? 0x215040 : 0x201000);
}

static void put_number(uint64_t value, unsigned base) {
    if (value >= base) put_number(value / base, base);
    put("0123456789abcdef"[value % base]);
}

// Knows %d for an int, %l for a long, %x for an unsigned long, %c and %s.
static void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(*format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(arguments, const char *); *text;) put(*text++);
        } else if (*format == 'c') {
            put(va_arg(arguments, int));
        } else if (*format == 'x') {
            put_number(va_arg(arguments, uint64_t), 16);
        } else {
            long value = *format == 'd' ? va_arg(arguments, int) : va_arg(arguments, long);
            if (value < 0) put('-');
            put_number(value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
        }
    }
    va_end(arguments);
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) ((volatile char *)to)[i] = byte;
    return to;
}

static void test(void);

void run(int first_level) {
    set_up_serial();
    print("started at EL%d\n", first_level);
    test();
    print("done\n");
}
