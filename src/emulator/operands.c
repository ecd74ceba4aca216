/* An instruction's operands. */
#include "emulator/forms.h"
#include "emulator/scope.h"

enum { MOST_OPERANDS = 200 };

typedef struct {
    body_names *known;
    ptx_lexer *text;
    instruction *made;
    operand all[MOST_OPERANDS];
    uint8_t count, groups, addresses;
} reader;

static bool add(reader *self, operand fresh)
{
    if (self->count == MOST_OPERANDS)
        return false;
    self->all[self->count++] = fresh;
    return true;
}

static bool add_number(reader *self, uint64_t value)
{
    return add(self, (operand){kernel_constant(self->known->kernel, value), 64});
}

/* A name or a number, with whatever is added to it. */
static bool read_sum(reader *self, meaning *sum)
{
    ptx_lexer *text = self->text;
    const instruction *made = self->made;
    *sum = (meaning){0};
    if (text->token.kind == TOKEN_NAME) {
        const char *start = text->token.text, *end = text->at;
        ptx_advance(text);
        if (text->token.kind == TOKEN_DIRECTIVE) {
            end = text->at;
            ptx_advance(text);
        }
        if (!scope_find(self->known, pool_slice(self->known->scratch, start, (size_t)(end - start)),
                        sum))
            return false;
    } else if (!take_literal(text, made->types[made->form->types == 2], &sum->offset)) {
        return false;
    }
    for (uint64_t more; take_token(text, "+") || ptx_token_is(&text->token, "-");
         sum->offset += more)
        if (!take_literal(text, NULL, &more))
            return false;
    return true;
}

static bool read_address(reader *self)
{
    instruction *made = self->made;
    meaning sum;
    if (!take_token(self->text, "[") || !read_sum(self, &sum) || !take_token(self->text, "]"))
        return false;
    bool is_in_kernel = self->known->made == self->known->kernel->entry;
    if (made->space == SPACE_PARAM && (sum.space == SPACE_CALL || !is_in_kernel))
        made->space = SPACE_CALL;
    else if (made->space == SPACE_GENERIC)
        made->space = sum.space;
    made->offsets[self->addresses++ & 1] = sum.offset;
    return sum.base.slot == SLOT_SINK ? add_number(self, 0) : add(self, sum.base);
}

static bool read_value(reader *self, char kind)
{
    meaning sum;
    if (kind == 'd' && take_token(self->text, "_"))
        return add(self, (operand){SLOT_SINK, 64});
    if (take_token(self->text, "!"))
        self->made->negated |= (uint8_t)(1U << self->groups);
    if (!read_sum(self, &sum))
        return false;
    if (kind == 'd')
        return sum.base.slot != SLOT_SINK && !sum.space && add(self, sum.base);
    /* A call's argument is its place in the frame. */
    if (sum.base.slot == SLOT_SINK || kind == 'p')
        return (kind != 'p' || sum.space == SPACE_CALL) && add_number(self, sum.offset);
    if (sum.offset && !strings_have(STRINGS("mov", "cvta"), self->made->form->name))
        return false;
    self->made->offsets[0] += sum.offset;
    return add(self, sum.base);
}

static bool read_list(reader *self, char kind, const char *closing)
{
    while (!take_token(self->text, closing)) {
        if (!read_value(self, kind))
            return false;
        take_token(self->text, ",");
    }
    return true;
}

static void end_group(reader *self)
{
    for (size_t i = ++self->groups; i <= GROUPS; i++)
        self->made->starts[i] = self->count;
}

/* Its groups are the results, the function and the arguments. A prototype may follow. */
static bool read_call(reader *self)
{
    ptx_lexer *text = self->text;
    if (take_token(text, "(") && !(read_list(self, 'p', ")") && take_token(text, ",")))
        return false;
    end_group(self);
    if (!read_value(self, 's'))
        return false;
    end_group(self);
    if (take_token(text, ",") && take_token(text, "(") && !read_list(self, 'p', ")"))
        return false;
    end_group(self);
    take_token(text, ",");
    if (text->token.kind == TOKEN_NAME)
        ptx_advance(text);
    return true;
}

static bool read_group(reader *self, char kind, const char **label)
{
    ptx_lexer *text = self->text;
    if (kind == 'm')
        return read_address(self);
    if (kind == 'l') {
        *label = token_text(self->known->scratch, text);
        ptx_advance(text);
        return add_number(self, 0);
    }
    if (take_token(text, "{"))
        return read_list(self, kind, "}");
    return read_value(self, kind) && (!take_token(text, "|") || read_value(self, kind));
}

/* The clock is read when the instruction runs, unlike the other special registers. */
static bool take_clock(reader *self)
{
    if (!text_is(self->made->form->name, "mov") || self->groups != 1 ||
        !(take_token(self->text, "%clock") || take_token(self->text, "%clock64") ||
          take_token(self->text, "%globaltimer")))
        return false;
    return form_read(self->known->scratch, "mov.clock", self->made);
}

static bool read_groups(reader *self, const char **label)
{
    const char *kinds = self->made->form->operands;
    for (; !ptx_token_is(&self->text->token, ";") && !take_clock(self); kinds++) {
        kinds += *kinds == ' ';
        if (!*kinds || !read_group(self, *kinds, label))
            return false;
        self->made->written = *kinds == 'd' ? self->count : self->made->written;
        end_group(self);
        take_token(self->text, ",");
    }
    return true;
}

bool operands_read(body_names *names_at_hand, ptx_lexer *text, instruction *made,
                   const char **label)
{
    reader self = {names_at_hand, text, made, .count = 0};
    if (!(made->form->flow == FLOW_CALL ? read_call(&self) : read_groups(&self, label)))
        return false;
    made->operands =
        memcpy(pool_alloc(names_at_hand->kernel->memory, self.count + 1U, sizeof(operand)),
               self.all, self.count * sizeof(operand));
    return ptx_token_is(&text->token, ";");
}
