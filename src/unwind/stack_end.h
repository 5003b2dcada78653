/* Why a stack has no more frames than it has. */
#pragma once

typedef enum {
    STACK_CONTINUES,        /* only while unwinding; no finished stack has it */
    STACK_COMPLETE,         /* it reaches the outermost frame, or the C library's start of a thread */
    STACK_DUMP_TOO_SHORT,   /* the caller's frame lies beyond the dump */
    STACK_NOT_DUMPED,       /* so it does, and a larger dump would have held no more */
    STACK_NO_RULE,          /* nothing says how to leave this frame */
    STACK_BROKEN,           /* the rules led nowhere sensible */
    STACK_SWITCHED,         /* the caller is on another stack, which is not in the dump */
    STACK_UNSUPPORTED,      /* no registers, or an architecture that cannot be unwound */
    STACK_TOO_DEEP,         /* the chain is as long as the kernel, or the processor's branch stack, allows */
    STACK_NO_FRAME_POINTER, /* the chain ended in or passed through code that keeps none, or left all maps */
    STACK_NOT_RECORDED,     /* the sample has no stack, or its deferred user part never came */
} StackEnd;

enum { STACK_ENDS = STACK_NOT_RECORDED + 1 };
