# Calls main and exits with its result, in place of the C library.
        .globl  _start
        .type   _start, @function
_start:
        xor     %ebp, %ebp
        call    main
        mov     %eax, %edi
        mov     $60, %eax
        syscall
        .size   _start, . - _start

        .section .note.GNU-stack, "", @progbits
