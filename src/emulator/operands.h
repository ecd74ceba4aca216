/* An instruction's operands. */
#pragma once

#include "emulator/scope.h"

/* Reads up to the semicolon. `label` receives the name that a branch goes to. False for anything
 * that is not emulated. */
bool operands_read(body_names *names_at_hand, ptx_lexer *text, instruction *made,
                   const char **label);
