/* Runs a program with the stand-in runtime, and is its device. */
#pragma once

#include "emulator/activity.h"

/* Fails only if the job can't be done. */
bool session_run(const session_request *request, session_result *result, fault *error);
