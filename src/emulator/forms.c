#include "emulator/forms.h"

#include <fenv.h>
#include <stdlib.h>

/* Each word's place in its list is its value. Synonyms follow a bar. */
static const char flag_words[] =
    "ftz sat satfinite relu NaN approx|full - rna lo hi wide cc l clamp shiftamt to "
    "volatile|relaxed|acquire|cv nc cg trans parity noinc";
static const char mode_words[] =
    "- eq ne lt le|ls gt ge|hs num equ neu ltu leu gtu geu nan finite infinite number "
    "notanumber normal subnormal all any uni ballot up down bfly idx";
static const char join_words[] = "- and or xor add min max inc dec exch cas popc";
static const char space_words[] =
    "- global const shared|shared::cta local param|param::entry|param::func";
/* These change no result when one warp runs at a time. */
static const char idle_words[] =
    "sync|aligned|r|wrap|weak|release|acq_rel|sc|cta|gl|gpu|sys|ca|cs|lu|wb|wt|noftz|"
    "noComplete|L1|L2";

static int word_index(const char *words, const char *word)
{
    size_t wanted = strlen(word);
    for (int index = 0; *words;) {
        size_t length = strcspn(words, " |");
        if (length == wanted && memcmp(words, word, length) == 0)
            return index;
        index += words[length] == ' ';
        words += length + (words[length] != '\0');
    }
    return -1;
}

static bool read_shape(const char *word, instruction *self)
{
    char *end = (char *)word;
    for (size_t i = 0; i < 3 && *end == "mnk"[i] && end[1] > '0' && end[1] <= '9'; i++)
        self->shape[i] = (unsigned)strtoul(end + 1, &end, 10);
    return end > word && !*end;
}

static bool read_modifier(const char *word, instruction *self)
{
    static const int roundings[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const number_type *type = number_type_named(word);
    int index;
    if (type) {
        for (size_t i = 0; i < TYPES; i++)
            if (!self->types[i])
                return (self->types[i] = type);
        return false;
    }
    if ((index = word_index(space_words, word)) > 0) {
        self->space = self->space ? self->space : (address_space)index;
    } else if ((index = word_index("rn rz rm rp rni rzi rmi rpi", word)) >= 0) {
        self->rounding = roundings[index % 4];
        self->flags |= (uint32_t)(index >= 4) << FLAG_TO_WHOLE;
    } else if ((index = word_index(flag_words, word)) >= 0) {
        self->flags |= 1U << index;
    } else if ((index = word_index(mode_words, word)) > 0) {
        self->mode = (modifier_mode)index;
    } else if ((index = word_index(join_words, word)) > 0) {
        self->join = (modifier_join)index;
    } else if ((index = word_index("x1 v2|x2 v4|x4", word)) >= 0) {
        self->vector = 1U << index;
    } else if ((index = word_index("row col", word)) >= 0 && self->layouts < 2) {
        self->by_column |= (uint8_t)(index << self->layouts++);
    } else {
        return word_index(idle_words, word) >= 0 || text_starts(word, "L1::") ||
               text_starts(word, "L2::") || read_shape(word, self);
    }
    return true;
}

/* The one with the longest name. Where both integers and reals have it, `is_real` decides. */
static const form *form_named(const char *text, bool is_real)
{
    const form *tables[] = {is_real ? real_forms : integer_forms,
                            move_forms,
                            access_forms,
                            control_forms,
                            together_forms,
                            matrix_forms},
               *best = NULL;
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const form *each = tables[i]; each->name; each++)
            if (*each->name == *text && text_starts(text, each->name) &&
                strchr(".", text[strlen(each->name)]) &&
                (!best || strlen(each->name) > strlen(best->name)))
                best = each;
    return best;
}

bool form_read(pool *scratch, const char *text, instruction *self)
{
    const number_type *last = number_type_named(strrchr(text, '.') ? strrchr(text, '.') + 1 : "");
    self->rounding = FE_TONEAREST;
    self->vector = 1;
    if (!(self->form = form_named(text, last && last->exponent)))
        return false;
    strings words = text_split(scratch, text + strlen(self->form->name), ".");
    EACH (word, words)
        if (!read_modifier(*word, self))
            return false;
    if (text_starts(text, "set") && !self->mode)
        self->mode = has_flag(self, FLAG_LO) ? MODE_LT : MODE_GT;
    if (self->form->types > 1 && !self->types[self->form->types - 1])
        return false;
    for (size_t i = 0; i < TYPES; i++)
        if (!self->types[i])
            self->types[i] = i ? self->types[i - 1] : number_type_named("b32");
    return !self->form->real || self->types[0]->exponent;
}

static bool is_named(const instruction *self, const char *words)
{
    return word_index(words, self->form->name) >= 0;
}

/* The table's cost is that of 32 bits, exactly rounded. */
static void adjust_cost(instruction *self)
{
    const number_type *to = self->types[0], *from = self->types[1];
    bool has_doubles = to->fraction == 52 || from->fraction == 52, is_cvt = is_named(self, "cvt");
    if (self->space == SPACE_PARAM || self->space == SPACE_CALL ||
        (is_cvt && !to->exponent && !from->exponent)) {
        self->cost = self->unit_cost = 0;
    } else if (has_flag(self, FLAG_APPROX)) {
        self->cost = has_flag(self, FLAG_FTZ) ? 1 : 3;
        self->unit = USE_SPECIAL;
    } else if (has_doubles && (self->form->real || is_named(self, "cvt|set|setp"))) {
        self->unit = USE_DOUBLE;
        self->unit_cost = self->cost;
    } else if (is_cvt && (!to->exponent || !from->exponent || has_flag(self, FLAG_TO_WHOLE))) {
        self->unit = USE_SPECIAL;
    } else if (self->form->whole && to->bits == 64 && is_named(self, "mul|mad|div|rem")) {
        self->cost *= 4;
    } else if (has_flag(self, FLAG_WIDE) && is_named(self, "mul")) {
        self->cost = 0; /* it joins the addition that follows */
    }
    self->delay =
        self->cost * (self->unit == USE_DOUBLE ? 12.0F : 4.0F) +
        (self->unit == USE_SPECIAL || self->unit == USE_TENSOR || self->unit == USE_L1 ? 20.0F
                                                                                       : 0.0F);
}

bool form_finish(instruction *self)
{
    const form *own = self->form;
    size_t groups = 0, least = strcspn(own->operands, " ");
    while (groups < GROUPS && group_size(self, (unsigned)groups))
        groups++;
    if (own->flow != FLOW_CALL && groups < least)
        return false;
    self->flow = own->flow;
    self->cost = own->cost;
    self->unit = own->unit;
    self->unit_cost = own->unit == USE_TENSOR ? matrix_work(self) : 1;
    self->keep = self->written ? low_bits(self->operands[0].bits) : 0;
    if (self->unit_cost == 0)
        return false;
    adjust_cost(self);
    self->run = quick_step(self) ? quick_step(self) : own->run;
    return true;
}
