/* A safetensors or GGUF file, an index, and the mapping that a program writes. */
#include "support.h"

#include "gpu/gates/layers.h"

static bool read_model(pool *memory, const char *path, buffer input)
{
    fault error;
    layers found = {0};
    return layers_of_model(memory, fuzz_file(path, input), &found, &error) ||
           check_refusal(&error, path);
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    layers mapped = {0};
    bool taken =
        layers_of_json(memory, "m.json", input, &mapped, &error) || check_refusal(&error, "m.json");
    taken |= read_model(memory, "index.json", input);
    taken |= read_model(memory, "m.safetensors", input);
    return taken;
}
