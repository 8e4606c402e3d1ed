# The boot sector: from real mode straight to long mode, with every vector register enabled.
.pushsection .boot, "ax"
.code16
.global boot
boot:
    cli
    cld
    xor ax, ax
    mov ds, ax
    lgdt [gdt_pointer]
    mov eax, offset page_map
    mov cr3, eax
    mov eax, 1 << 5 | 1 << 9 | 1 << 18  # PAE, OSFXSR, OSXSAVE
    mov cr4, eax
    mov ecx, 0xc0000080                 # EFER
    rdmsr
    or eax, 1 << 8                      # long mode
    wrmsr
    mov eax, 1 << 31 | 1 << 1 | 1       # paging, a coprocessor, protection
    mov cr0, eax
    .byte 0xea                          # a far jump, which loads the code segment
    .word long_mode, 8

.code64
long_mode:
    xor ecx, ecx
    xor edx, edx
    mov eax, 0xe7                       # x87, SSE, AVX and the three parts of AVX-512
    xsetbv
    mov esp, offset stack_top
    call {main}

gdt:
    .quad 0, 0x00209b0000000000         # 64-bit code
gdt_pointer:
    .word 15
    .long gdt

.org 510
    .word 0xaa55
.popsection

# Maps the 64 MiB of memory to itself. Each entry is present and writable.
.pushsection .data.pages, "aw"
.balign 4096
page_map:
    .quad page_directories + 3
.balign 4096
page_directories:
    .quad pages + 3
.balign 4096
pages:
.rept 32
    .quad (. - pages) / 8 * 0x200000 + 0x83  # a 2 MiB page
.endr
.balign 4096
.popsection
