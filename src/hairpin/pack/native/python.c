/* Lets Python call an entry as a built-in function. jit/prebuilt.py is the other half of this file.
 *
 * It hands over the addresses of the few functions that are needed from Python's stable ABI. So one
 * library serves every version of Python, and it is built with none of Python's headers.
 */
#include <stddef.h>

#include "entries.h"

typedef struct object object;

/* In the order of _PYTHON_FUNCTIONS. */
typedef struct {
    char *(*bytes_as_string)(object *);
    intptr_t (*tuple_size)(object *);
    object *(*tuple_get)(object *, intptr_t);
    object *(*tuple_new)(intptr_t);
    int (*tuple_set)(object *, intptr_t, object *);
    double (*as_double)(object *);
    object *(*from_double)(double);
    long long (*as_integer)(object *);
    object *(*from_integer)(long long);
    int (*is_true)(object *);
    int (*is_instance)(object *, object *);
    object *(*from_bool)(long);
    void (*add_reference)(object *);
    object *(*error_occurred)(void);
    void (*set_error)(object *, const char *);
    void *(*release_gil)(void);
    void (*take_gil)(void *);
    object *none, *type_error, *array_class;
    intptr_t header_size; /* of any object, in bytes */
} python_api;

/* What follows the header in an array and in its dtype, as NumPy 2's ABI fixes them. */
typedef struct {
    char *data;
    int dimensions;
    intptr_t *shape, *strides;
    object *base, *dtype;
    int flags;
} array_fields;

typedef struct {
    object *scalar_class;
    char kind, letter, byte_order, unused;
    int number;
    uint64_t flags;
    intptr_t item_size;
} dtype_fields;

enum { FLOAT, INTEGER, BOOLEAN, TUPLE, ARRAY };
enum { C_CONTIGUOUS = 1, F_CONTIGUOUS = 2, METH_FASTCALL = 0x80 };
enum { MOST_WORDS = 2048, MOST_RESULTS = 32, LONGEST_ARRAY = 5 + 2 * 8 /* words */ };

/* The bytes that are a function's `self`. */
typedef struct {
    int64_t call, kept, kept_size;
    int64_t types[]; /* the arguments' as a tuple, and then the result's as a tuple of 0 or 1 */
} plan;

/* How far a walk through some types, and the words that stand for their values, has got. */
typedef struct {
    const int64_t *type;
    int64_t *word, *end;
} cursor;

typedef union {
    double number;
    int64_t word;
} bits;

static python_api python;

static const void *fields_of(const object *value) {
    return (const char *)value + python.header_size;
}

static int refuse(const char *message) {
    python.set_error(python.type_error, message);
    return 0;
}

static int write_array(cursor *at, object *value) {
    const int64_t dimensions = at->type[0], kind = at->type[1], item_size = at->type[2];
    const int64_t layout = at->type[3];
    const int wanted = layout == 'C' ? C_CONTIGUOUS : layout == 'F' ? F_CONTIGUOUS : 0;
    at->type += 4;
    if (python.is_instance(value, python.array_class) != 1) {
        return refuse("the prebuilt core expected an array");
    }
    const array_fields *array = fields_of(value);
    const dtype_fields *dtype = fields_of(array->dtype);
    if (array->dimensions != dimensions || (array->flags & wanted) != wanted ||
        dtype->kind != kind || dtype->item_size != item_size || dtype->byte_order == '>') {
        return refuse("the prebuilt core expected an array of another type or layout");
    }
    int64_t *word = at->word, size = 1;
    for (int axis = 0; axis < dimensions; axis++) {
        size *= array->shape[axis];
        word[5 + axis] = array->shape[axis];
        word[5 + dimensions + axis] = array->strides[axis];
    }
    word[0] = word[1] = 0;
    word[2] = size;
    word[3] = item_size;
    word[4] = (int64_t)(uintptr_t)array->data;
    at->word += 5 + 2 * dimensions;
    return 1;
}

/* Returns 0 if it has raised an exception. */
static int write_words(cursor *at, object *value) {
    if (at->end - at->word < LONGEST_ARRAY) {
        return refuse("too many arguments for the prebuilt core");
    }
    const int64_t code = *at->type++;
    if (code == ARRAY) {
        return write_array(at, value);
    }
    if (code == TUPLE) {
        const int64_t count = *at->type++;
        if (python.tuple_size(value) != count) {
            return refuse("the prebuilt core expected a tuple of another length");
        }
        for (intptr_t n = 0; n < count; n++) {
            if (!write_words(at, python.tuple_get(value, n))) {
                return 0;
            }
        }
        return 1;
    }
    if (code == FLOAT) {
        const bits given = {python.as_double(value)};
        *at->word++ = given.word;
        return given.number != -1.0 || !python.error_occurred();
    }
    const int64_t word = code == INTEGER ? python.as_integer(value) : python.is_true(value);
    *at->word++ = word;
    return word != -1 || !python.error_occurred();
}

static object *read_words(cursor *at) {
    const int64_t code = *at->type++;
    if (code != TUPLE) {
        const bits given = {.word = *at->word++};
        return code == FLOAT     ? python.from_double(given.number)
               : code == INTEGER ? python.from_integer(given.word)
                                 : python.from_bool(given.word & 1);
    }
    const intptr_t count = (intptr_t)*at->type++;
    object *tuple = python.tuple_new(count);
    for (intptr_t n = 0; tuple && n < count; n++) {
        python.tuple_set(tuple, n, read_words(at));
    }
    return tuple;
}

/* The kept words are copied, since several threads may call one function at once. */
static object *call_entry(object *self, object *const *arguments, intptr_t count) {
    const plan *job = (const plan *)(const void *)python.bytes_as_string(self);
    int64_t words[MOST_WORDS], result[MOST_RESULTS];
    if (count != job->types[1] || job->kept_size > MOST_WORDS) {
        refuse("the prebuilt core expected another number of arguments");
        return NULL;
    }
    const int64_t *kept = (const int64_t *)(uintptr_t)job->kept;
    for (int64_t n = 0; n < job->kept_size; n++) {
        words[n] = kept[n];
    }
    cursor at = {job->types + 2, words + job->kept_size, words + MOST_WORDS};
    for (intptr_t n = 0; n < count; n++) {
        if (!write_words(&at, arguments[n])) {
            return NULL;
        }
    }
    if (job->call) {
        void *thread = python.release_gil();
        ((hp_call *)(uintptr_t)job->call)(words, result);
        python.take_gil(thread);
    }
    if (!job->call || !at.type[1]) {
        python.add_reference(python.none);
        return python.none;
    }
    cursor out = {at.type + 2, result, result + MOST_RESULTS};
    return read_words(&out);
}

/* Returns a PyMethodDef, from which Python makes each entry's function. */
HP_EXPORT const void *hp_connect(const python_api *api) {
    static const struct {
        const char *name;
        object *(*function)(object *, object *const *, intptr_t);
        int flags;
        const char *doc;
    } method = {"entry", call_entry, METH_FASTCALL, NULL};
    python = *api;
    return &method;
}
