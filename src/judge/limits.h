/* Ceilings, and how far a case is from what the hardware can do. */
#pragma once

#include "contract/keys.h"
#include "gpu/platform/profile.h"
#include "results/comparison.h"

/* `hardware` may be null, unless the settings need it. */
limit limit_of(const case_result *current, const case_settings *settings, const profile *hardware);
