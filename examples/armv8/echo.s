// Greets on the mini UART of a Raspberry Pi 3, then sends back what it receives, in capitals.
//
//     armv8-assemble --base 0x80000 echo.s kernel8.img
//     armv8-emulate --uart --base 0x80000 kernel8.img

.equ GPIO,          0x3f200000
.equ GPFSEL1,       0x04
.equ AUX,           0x3f215000
.equ AUX_ENABLES,   0x04
.equ AUX_MU_IO,     0x40
.equ AUX_MU_LCR,    0x4c
.equ AUX_MU_LSR,    0x54
.equ AUX_MU_CNTL,   0x60
.equ AUX_MU_BAUD,   0x68

aux     .req x19

.macro put register, value
    mov     w0, #\value
    str     w0, [aux, #\register]
.endm

.section ".text.boot"
.global _start
_start:
    mrs     x0, mpidr_el1           // only core 0 goes on
    tst     x0, #3
    beq     2f
1:  wfe
    b       1b

2:  ldr     x1, =GPIO               // give pins 14 and 15 to the mini UART
    ldr     w0, [x1, #GPFSEL1]
    mov     w2, #0b010010
    bfi     w0, w2, #12, #6
    str     w0, [x1, #GPFSEL1]

    ldr     aux, =AUX
    put     AUX_ENABLES, 1
    put     AUX_MU_LCR, 3           // 8 bits
    put     AUX_MU_BAUD, 270        // 115200 baud at 250 MHz
    put     AUX_MU_CNTL, 3          // send and receive

    adr     x20, greeting
1:  ldrb    w0, [x20], #1
    cbz     w0, echo
    bl      send
    b       1b

echo:
    ldr     w0, [aux, #AUX_MU_LSR]
    tbz     w0, #0, echo
    ldr     w0, [aux, #AUX_MU_IO]
    sub     w1, w0, #'a'
    sub     w2, w0, #'a' - 'A'
    cmp     w1, #'z' - 'a'
    csel    w0, w2, w0, ls
    bl      send
    b       echo

// Sends the byte in w0.
send:
    ldr     w1, [aux, #AUX_MU_LSR]
    tbz     w1, #5, send
    str     w0, [aux, #AUX_MU_IO]
    ret

.section .rodata
greeting:
    .asciz  "Type something:\r\n"
