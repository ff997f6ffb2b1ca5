// Blinks an LED on GPIO17 of a Raspberry Pi 3 once a second, timed by the system timer.
//
//     armv8-blink timer_blink.s

.equ PERIPHERALS,   0x3f000000
.equ TIMER_LOW,     PERIPHERALS + 0x3004
.equ GPIO,          PERIPHERALS + 0x200000
.equ GPFSEL1,       0x04
.equ GPSET0,        0x1c
.equ GPCLR0,        0x28
.equ PIN,           17

gpio    .req x19
led     .req w20

.macro set_and_wait register
    str     led, [gpio, #\register]
    ldr     x0, =half_period
    ldr     w0, [x0]
    bl      wait
.endm

.section ".text.boot"
.global _start
_start:
    mrs     x0, mpidr_el1           // only core 0 goes on
    and     x0, x0, #3
    cbz     x0, 2f
1:  wfe
    b       1b
2:  ldr     x0, =_start             // the stack grows down from the code
    mov     sp, x0
    bl      main
    b       1b

.text
main:
    stp     fp, lr, [sp, #-16]!
    ldr     gpio, =GPIO
    ldr     w0, [gpio, #GPFSEL1]    // make the pin an output
    mov     w1, #1
    bfi     w0, w1, #3 * (PIN % 10), #3
    str     w0, [gpio, #GPFSEL1]
    lsl     led, w1, #PIN
1:  set_and_wait GPSET0
    set_and_wait GPCLR0
    b       1b

// Waits for w0 microseconds.
wait:
    ldr     x1, =TIMER_LOW
    ldr     w2, [x1]
1:  ldr     w3, [x1]
    sub     w3, w3, w2
    cmp     w3, w0
    blo     1b
    ret

.data
.balign 4
half_period:
    .word   500000
