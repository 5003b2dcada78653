/* Writes JSON into a string. The commas are its business.
 *
 * `key` is the member's name within an object, and NULL within an array or at the top. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GString *text;
    bool needs_comma;
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);

/* NULL is written as null. Bytes that are not UTF-8 become U+FFFD. */
void json_string(Json *json, const char *key, const char *value);
void json_unsigned(Json *json, const char *key, uint64_t value);
void json_signed(Json *json, const char *key, int64_t value);
void json_double(Json *json, const char *key, double value);
void json_bool(Json *json, const char *key, bool value);

/* As a string such as "0x1139", since many readers keep only 53 bits of a number. */
void json_address(Json *json, const char *key, uint64_t value);
