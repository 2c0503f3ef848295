#include "layer/keyboard/x11.h"

#include <dlfcn.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "layer/process/process.h"

#define KEYCODES 256
#define CHECK_MS 1000 /* How often to look whether the program has closed the socket. */
#define CONNECTION_LOST "the connection to the X server is lost"

/* The protocol's numbers. */
enum {
    QUERY_EXTENSION = 98,
    GET_KEYBOARD_MAPPING = 101,
    MAPPING_NOTIFY = 34,
    GENERIC_EVENT = 35,
    XI_SELECT_EVENTS = 46,
    XI_QUERY_VERSION = 47,
    XI_RAW_KEY_PRESS = 13,
    XI_RAW_KEY_RELEASE = 14,
    XI_ALL_MASTER_DEVICES = 1,
};

struct setup {
    uint8_t unused[34], least_keycode, greatest_keycode;
};

struct request_head {
    uint8_t major, minor;
    uint16_t length; /* libxcb fills in this and `major`. */
};

struct reply {
    uint8_t type, keysyms_per_key;
    uint16_t sequence;
    uint32_t word_count;
    union {
        struct {
            uint8_t present, opcode;
        } extension;
        uint8_t padding[24];
    };
    uint32_t words[];
};

struct event {
    uint8_t type, extension;
    uint16_t sequence;
    uint32_t length;
    uint16_t xi_type, device;
    uint32_t time, keycode;
};

/* As in xcb.h and xcbext.h. */
struct screen_iterator {
    const uint32_t *root_window; /* A screen's first field. */
    int remaining, index;
};

struct request_kind {
    size_t parts;
    void *extension;
    uint8_t opcode, has_no_reply;
};

/* X(result, name, parameters) */
#define XCB_FUNCTIONS(X)                                                                  \
    X(void *, connect, (const char *, int *))                                             \
    X(void, disconnect, (void *))                                                         \
    X(int, connection_has_error, (void *))                                                \
    X(int, get_file_descriptor, (void *))                                                 \
    X(const struct setup *, get_setup, (void *))                                          \
    X(struct screen_iterator, setup_roots_iterator, (const struct setup *))               \
    X(unsigned, send_request, (void *, int, struct iovec *, const struct request_kind *)) \
    X(struct reply *, wait_for_reply, (void *, unsigned, void *))                         \
    X(struct event *, poll_for_event, (void *))

static struct {
#define X(result, name, parameters) result(*name) parameters;
    XCB_FUNCTIONS(X)
#undef X
} xcb;

/* Not PER_PROCESS, so that a leak checker in a forked child still finds them. */
static void *connection, *volatile inherited;
static struct reply *mapping; /* The keysyms of each key, from the least keycode on. */

PER_PROCESS static struct {
    atomic_bool has_socket;
    int descriptor;
    struct stat socket;
    uint8_t xinput, least_keycode;
    bool down[KEYCODES];
} self;

bool x11_load(void)
{
    void *library = dlopen("libxcb.so.1", RTLD_NOW);
#define X(result, name, parameters) &&(*(void **)&xcb.name = dlsym(library, "xcb_" #name))
    return library XCB_FUNCTIONS(X);
#undef X
}

/* A program may close descriptors that it does not own, and reuse their numbers. */
static bool socket_is_ours(void)
{
    struct stat now;
    return self.has_socket && !fstat(self.descriptor, &now) && now.st_dev == self.socket.st_dev &&
           now.st_ino == self.socket.st_ino;
}

static unsigned send_request(uint8_t opcode, void *request, size_t size, bool has_reply)
{
    struct iovec parts[3] = {[2] = {request, size}}; /* libxcb wants two spare ones in front. */
    return xcb.send_request(connection, 0, &parts[2],
                            &(struct request_kind){1, NULL, opcode, !has_reply});
}

/* Returns the reply, for the caller to free, or NULL. */
static struct reply *ask(uint8_t opcode, void *request, size_t size)
{
    return xcb.wait_for_reply(connection, send_request(opcode, request, size, true), NULL);
}

static void read_mapping(void)
{
    const struct setup *setup = xcb.get_setup(connection);
    if (!setup)
        return;
    struct {
        struct request_head head;
        uint8_t first, count, padding[2];
    } request = {{0}, setup->least_keycode, setup->greatest_keycode - setup->least_keycode + 1};
    self.least_keycode = setup->least_keycode;
    struct reply *old = mapping; /* Freed last, as a fork may come at any time. */
    mapping = ask(GET_KEYBOARD_MAPPING, &request, sizeof request);
    free(old);
}

static bool find_xinput(void)
{
    struct {
        struct request_head head;
        uint16_t length, padding;
        char name[16];
    } query = {{0}, 15, 0, "XInputExtension"};
    struct reply *reply = ask(QUERY_EXTENSION, &query, sizeof query);
    self.xinput = reply && reply->extension.present ? reply->extension.opcode : 0;
    free(reply);

    /* From version 2.1 on, raw events come even while a game has grabbed the keyboard. */
    struct {
        struct request_head head;
        uint16_t major, minor;
    } version = {{.minor = XI_QUERY_VERSION}, 2, 1};
    reply = self.xinput ? ask(self.xinput, &version, sizeof version) : NULL;
    const bool found = reply != NULL;
    free(reply);
    return found;
}

static void select_keys(uint32_t root_window)
{
    struct {
        struct request_head head;
        uint32_t window;
        uint16_t mask_count, padding, device, mask_words;
        uint32_t mask;
    } request = {.head.minor = XI_SELECT_EVENTS,
                 .window = root_window,
                 .mask_count = 1,
                 .device = XI_ALL_MASTER_DEVICES,
                 .mask_words = 1,
                 .mask = 1 << XI_RAW_KEY_PRESS | 1 << XI_RAW_KEY_RELEASE};
    send_request(self.xinput, &request, sizeof request, false);
}

/* Never in the place of a standard stream that the program has closed, and may yet write to. */
static void open_connection(const char *display)
{
    void *too_low[STDERR_FILENO + 1];
    size_t count = 0;
    for (;;) {
        connection = xcb.connect(display, NULL);
        self.descriptor = xcb.get_file_descriptor(connection);
        if (self.descriptor < 0 || self.descriptor > STDERR_FILENO || count == LENGTH(too_low))
            break;
        too_low[count++] = connection;
    }
    while (count)
        xcb.disconnect(too_low[--count]);
}

const char *x11_connect(const char *display)
{
    open_connection(display);
    if (xcb.connection_has_error(connection) || fstat(self.descriptor, &self.socket))
        return "cannot connect to the X server that DISPLAY names";
    self.has_socket = true;
    const uint32_t root_window = *xcb.setup_roots_iterator(xcb.get_setup(connection)).root_window;
    if (!find_xinput())
        return "the X server lacks XInput 2";
    select_keys(root_window);
    read_mapping(); /* Its reply also means that keys are being sent. */
    return mapping ? NULL : CONNECTION_LOST;
}

/* Returns whether a key has gone down. */
static bool handle_event(const struct event *event)
{
    if (event->type == MAPPING_NOTIFY)
        read_mapping();
    if (event->type != GENERIC_EVENT || event->extension != self.xinput ||
        event->keycode >= KEYCODES)
        return false;
    const bool was_down = self.down[event->keycode];
    self.down[event->keycode] = event->xi_type == XI_RAW_KEY_PRESS;
    return self.down[event->keycode] && !was_down;
}

const char *x11_await_press(uint8_t *keycode)
{
    while (socket_is_ours()) {
        struct event *event = xcb.poll_for_event(connection);
        if (xcb.connection_has_error(connection)) {
            free(event);
            return CONNECTION_LOST;
        }
        if (!event) {
            poll(&(struct pollfd){self.descriptor, POLLIN}, 1, CHECK_MS);
            continue;
        }
        const bool pressed = handle_event(event);
        *keycode = (uint8_t)event->keycode;
        free(event);
        if (pressed)
            return NULL;
    }
    return "the program has closed the layer's connection to the X server";
}

bool x11_key_gives(uint8_t keycode, uint32_t keysym)
{
    if (!mapping || keycode < self.least_keycode)
        return false;
    const size_t first = (size_t)(keycode - self.least_keycode) * mapping->keysyms_per_key;
    for (size_t i = first; i < first + mapping->keysyms_per_key && i < mapping->word_count; i++) {
        if (mapping->words[i] == keysym)
            return true;
    }
    return false;
}

bool x11_is_held(uint32_t keysym)
{
    for (unsigned keycode = 0; keycode < KEYCODES; keycode++) {
        if (self.down[keycode] && x11_key_gives((uint8_t)keycode, keysym))
            return true;
    }
    return false;
}

void x11_disown(void)
{
    inherited = connection;
    if (socket_is_ours())
        close(self.descriptor);
}
