// Text of any origin as Markdown for GitHub and GitLab. Whatever is not a plain word goes into code, the one place in
// which neither reads markup, links an issue or a commit, or notifies a person.
#pragma once
#include "base/text.h"

// Each cuts the text at about `most` bytes.
const char *markup_code(struct arena *arena, const char *text, size_t most);
const char *markup_prose(struct arena *arena, const char *text, size_t most);
// Takes what the two above return.
const char *markup_table_row(struct arena *arena, strings cells);
// The text must be visible already.
const char *markup_fence(struct arena *arena, const char *language, const char *text);
