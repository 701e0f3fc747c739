/* Arm's MPS2 AN500 (Cortex-M7) and MPS3 AN547 (Cortex-M55), as QEMU has them. The memories that
 * both have stand in for a chip's flash and RAM. */
MEMORY {
    CODE : ORIGIN = 0, LENGTH = 512K
    CONSTANTS : ORIGIN = 0x60000000, LENGTH = 2M
    RAM : ORIGIN = 0x60200000, LENGTH = 14M
}

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.ARM.exidx*) } > CODE
    .rodata : { *(.rodata*) . = ALIGN(8); } > CONSTANTS
    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > CONSTANTS
    data_source = LOADADDR(.data);
    .bss : { bss_start = .; *(.bss* COMMON) . = ALIGN(8); end = .; } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
