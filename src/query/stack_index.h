/* The call stacks of all samples, kept so that those of some need not be traced again.
 *
 * A filter by time, thread or function changes what stacks cost, but not what they are. Its call stacks can
 * borrow the functions and paths of the whole, and only add their rows up anew. */
#pragma once

#include "query/call_stacks.h"

typedef struct StackIndex StackIndex;

/* Whether the answer's filters leave every stack as it is, and it is known where its rows came from. */
bool stack_index_suits(const Answer *answer);

/* `whole` must suit, and have all the rows of its profile. */
StackIndex *stack_index_new(Answer *whole, uint32_t event);
void stack_index_free(StackIndex *index);

/* Whether both come from one loading of the recording. */
bool stack_index_is_current(const StackIndex *index, const Answer *answer);

/* As `call_stacks_of`, for an answer that suits. NULL if it was selected from another profile or grain. The
 * result may outlive the index. */
CallStacks *stack_index_narrow(StackIndex *index, Answer *answer);
void narrowed_stacks_free(CallStacks *stacks);
