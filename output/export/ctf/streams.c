/* A CTF trace's streams: the events of each thread, in packets. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/program/maps.h"
#include "base/text/utf8.h"
#include "output/export/ctf/ctf.h"

#define MAGIC 0xc1fc1fc1
#define PACKET_SIZE (256 << 10)
#define MAX_BUFFERED (16 << 20)

struct ctf_stream {
    uint32_t thread;
    char *path;
    struct bytes events;
    uint64_t first_time, last_time, packets;
};

/* The header and context that the metadata declares. */
struct __attribute__((packed)) packet_head {
    uint32_t magic, stream_class;
    uint64_t stream_instance, first_time, last_time, content_bits, packet_bits, number;
    uint32_t thread;
    char thread_name[CTF_THREAD_NAME_SIZE];
};

static bool append_to_file(const struct ctf_stream *stream, const struct packet_head *head)
{
    FILE *file = fopen(stream->path, "ae");
    if (!file)
        return false;
    bool written = fwrite(head, sizeof *head, 1, file) == 1 &&
                   fwrite(stream->events.at, stream->events.size, 1, file) == 1;
    return fclose(file) == 0 && written;
}

static void write_packet(struct ctf_streams *streams, struct ctf_stream *stream)
{
    uint64_t bits = 8 * (sizeof(struct packet_head) + stream->events.size);
    struct packet_head head = {
        MAGIC, 0,    stream->thread,    stream->first_time, stream->last_time,
        bits,  bits, stream->packets++, stream->thread};
    const char *name = export_thread_name(streams->job, stream->thread);

    text_clean(head.thread_name, sizeof head.thread_name, name, strlen(name));
    if (!streams->error && !append_to_file(stream, &head))
        streams->error = errno;
    streams->buffered -= stream->events.size;
    free(stream->events.at);
    stream->events = (struct bytes){0};
}

void ctf_streams_flush(struct ctf_streams *streams)
{
    for (size_t i = 0; i < streams->by_thread.capacity; i++) {
        struct ctf_stream *stream = streams->by_thread.slots[i].value;

        if (stream && stream->events.size)
            write_packet(streams, stream);
    }
}

void ctf_streams_add(struct ctf_streams *streams, const struct trace_event *event,
                     struct bytes *payload)
{
    struct ctf_stream *stream = map_entry(&streams->by_thread, event->thread, sizeof *stream);
    uint64_t time = streams->job->capture->info.process.start_monotonic + event->time;

    if (!stream->path) {
        stream->thread = event->thread;
        stream->path = new_text("%s/thread_%u", streams->job->path, event->thread);
    }

    size_t before = stream->events.size;
    /* Readers give up on a stream whose time goes back. */
    if (time > stream->last_time)
        stream->last_time = time;
    if (before == 0)
        stream->first_time = stream->last_time;
    put_number(&stream->events, event->type, 2);
    put_word(&stream->events, stream->last_time);
    put_number(&stream->events, event->device, 4);
    put_bytes(&stream->events, payload->at, payload->size);
    payload->size = 0;

    streams->buffered += stream->events.size - before;
    if (stream->events.size >= PACKET_SIZE)
        write_packet(streams, stream);
    else if (streams->buffered >= MAX_BUFFERED)
        ctf_streams_flush(streams);
}

void ctf_streams_close(struct ctf_streams *streams, bool remove_files)
{
    for (size_t i = 0; i < streams->by_thread.capacity; i++) {
        struct ctf_stream *stream = streams->by_thread.slots[i].value;

        if (!stream)
            continue;
        if (remove_files)
            unlink(stream->path);
        free(stream->path);
        free(stream->events.at);
    }
    map_clear(&streams->by_thread, free);
}
