/* Fresh link layouts of both sides. */
#pragma once

#include "measure/links.h"
#include "measure/paired.h"

/* Code that is the same on both sides is placed alike, which makes a verdict sharper. A survey
 * places all of it apart, to show how far a layout can move a time. Does nothing until it is used.
 */
NEVER_NULL relinker *relink_open(links *files, bool is_survey);
