/* The instructions that are emulated: their opcodes, their modifiers, and what they cost. */
#pragma once

#include "emulator/code.h"
#include "util/text.h"

extern const form integer_forms[], real_forms[], move_forms[], access_forms[], control_forms[],
    together_forms[], matrix_forms[];

/* Fills in the form and the modifiers from a text such as "ld.global.v2.f32". False if any part of
 * it is not emulated. */
bool form_read(pool *scratch, const char *text, instruction *self);

/* Chooses its step and its cost, once it has operands. False if they don't fit the form. */
bool form_finish(instruction *self);

/* What stops a launch that reaches an instruction which is not emulated. */
extern const form lacking_form;

/* A faster step with the same results, for the most common forms; otherwise null. */
step *quick_step(const instruction *self);

/* Of an mma or wmma.mma, in multiply-adds of halves. 0 if its shape or operands are not emulated.
 */
float matrix_work(const instruction *self);
