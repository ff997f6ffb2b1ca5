// Parks the other cores, drops to EL1, clears .bss, and calls run() of pi.h.
.section ".text.boot"
.global _start
_start:
    mrs x0, mpidr_el1
    and x0, x0, #0xff
    cbnz x0, park

    ldr x1, =0x400000
    mrs x19, CurrentEL
    cmp x19, #2 << 2
    bne 1f
    msr sp_el1, x1
    mrs x0, cnthctl_el2             // let EL1 read the counter
    orr x0, x0, #3
    msr cnthctl_el2, x0
    msr cntvoff_el2, xzr
    mov x0, #1 << 31                // EL1 is 64-bit
    msr hcr_el2, x0
    mov x0, #0x3c5                  // EL1 with its own stack, and interrupts masked
    msr spsr_el2, x0
    adr x0, 1f
    msr elr_el2, x0
    eret

1:  ldr x1, =__bss_start
    ldr w2, =__bss_size
2:  cbz w2, 3f
    str xzr, [x1], #8
    sub w2, w2, #1
    b 2b
3:  lsr x0, x19, #2
    bl run
park:
    wfe
    b park
