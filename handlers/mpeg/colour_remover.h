// Turns the frame filter's output into a conforming stream of grey I frames whose luma is unchanged.
#pragma once

#include "stream.h"

struct colour_remover;

// Returns NULL if memory runs out.
struct colour_remover* colour_remover_create(mpeg_emit* emit, void* context);

// Both return NULL, or what is wrong with the stream. After an error, they do nothing but return it again.
const char* colour_remover_feed(struct colour_remover* remover, const uint8_t* bytes, size_t count);
const char* colour_remover_finish(struct colour_remover* remover);

// Frames completed so far, which also tells where an error lies.
uint32_t colour_remover_frames(const struct colour_remover* remover);

void colour_remover_destroy(struct colour_remover* remover);
