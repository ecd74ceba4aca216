#include "results/explanation.h"

static const field top_fields[] = {
    FIELD("samples", NUMBER, explanation, samples),
    FIELD("remark", TEXT, explanation, remark),
    {0},
};

static const field function_fields[] = {
    FIELD("name", TEXT, explained_function, name),
    FIELD("file", TEXT, explained_function, file),
    FIELD("line", NUMBER, explained_function, line),
    FIELD("delta_us", NUMBER, explained_function, delta_us),
    FIELD("code_changed", ANSWER, explained_function, code_changed),
    FIELD("through", TEXT, explained_function, through),
    FIELD("changed_data", TEXT, explained_function, changed_data),
    {0},
};

static const field frame_fields[] = {
    FIELD("function", TEXT, explained_frame, name),
    FIELD("depth", NUMBER, explained_frame, depth),
    FIELD("baseline_us", NUMBER, explained_frame, baseline_us),
    FIELD("current_us", NUMBER, explained_frame, current_us),
    FIELD("clear", TRUTH, explained_frame, is_clear),
    {0},
};

void explanation_write(cJSON *row, const explanation *self)
{
    if (!self)
        return;
    cJSON *object = fields_write(json_put_object(row, "explanation"), top_fields, self),
          *functions = json_put_array(object, "functions"),
          *frames = json_put_array(object, "frames");
    EACH (each, self->functions)
        fields_write(json_put_object(functions, NULL), function_fields, each);
    EACH (each, self->frames)
        fields_write(json_put_object(frames, NULL), frame_fields, each);
}

const explanation *explanation_read(pool *memory, const cJSON *object)
{
    if (!cJSON_IsObject(object))
        return NULL;
    explanation *self = pool_alloc(memory, 1, sizeof *self);
    fields_read(memory, object, top_fields, self);
    JSON_EACH (stored, json_get(object, "functions")) {
        explained_function read = {0};
        fields_read(memory, stored, function_fields, &read);
        if (read.name)
            PUSH(memory, self->functions, read);
    }
    JSON_EACH (stored, json_get(object, "frames")) {
        explained_frame read = {0};
        fields_read(memory, stored, frame_fields, &read);
        if (read.name && read.depth >= 0 && read.current_us >= 0)
            PUSH(memory, self->frames, read);
    }
    return self;
}
