# What the compiler expects of a C library. Written in Rust, these would compile to calls to
# themselves.
.global memcpy, memmove, memset, memcmp, bcmp

memmove:
    cmp rdi, rsi
    jbe memcpy
    mov rax, rdi
    mov rcx, rdx
    lea rdi, [rdi + rdx - 1]
    lea rsi, [rsi + rdx - 1]
    std
    rep movsb
    cld
    ret

memcpy:
    mov rax, rdi
    mov rcx, rdx
    rep movsb
    ret

memset:
    mov rcx, rdx
    mov rdx, rdi
    mov eax, esi
    rep stosb
    mov rax, rdx
    ret

memcmp:
bcmp:
    mov rcx, rdx
    xor eax, eax  # also sets the flags to "equal", for a length of zero
    repe cmpsb
    seta al
    sbb eax, 0
    ret
