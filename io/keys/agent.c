/* The protocol is that of draft-miller-ssh-agent. A message is a string: a type, then fields. */
#include "io/keys/agent.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "io/keys/ssh_put.h"
#include "io/keys/ssh_wire.h"

enum { FAILURE = 5, LIST_KEYS = 11, KEYS = 12, SIGN = 13, SIGNATURE = 14 };
enum { LENGTH_SIZE = 4, MAX_MESSAGE_SIZE = 256 << 10 };

#define fail_reply() gc_fail(GC_ERR_FORMAT, "ssh-agent sent a reply that makes no sense")

struct gc_agent {
    int fd;
    struct gc_ssh_blob key;
    uint8_t buffer[LENGTH_SIZE + MAX_MESSAGE_SIZE]; /* a request, and then its reply */
};

static gc_status send_all(struct gc_agent *agent, size_t size)
{
    for (ssize_t done = 0, count; (size_t)done < size; done += count)
        if ((count = TEMP_FAILURE_RETRY(
                 send(agent->fd, agent->buffer + done, size - (size_t)done, MSG_NOSIGNAL))) < 0)
            return gc_fail_errno("cannot write to ssh-agent");
    return GC_OK;
}

static gc_status receive_all(struct gc_agent *agent, size_t size)
{
    for (ssize_t done = 0, count; (size_t)done < size; done += count) {
        count = TEMP_FAILURE_RETRY(read(agent->fd, agent->buffer + done, size - (size_t)done));
        if (count < 0)
            return gc_fail_errno("cannot read from ssh-agent");
        if (count == 0)
            return gc_fail(GC_ERR_SYSTEM, "ssh-agent closed the connection");
    }
    return GC_OK;
}

static uint8_t *begin_request(struct gc_agent *agent, uint8_t type)
{
    agent->buffer[LENGTH_SIZE] = type;
    return agent->buffer + LENGTH_SIZE + 1;
}

/* Sends the request that ends at `end`, and gives the fields of a reply of that type. */
static gc_status exchange(struct gc_agent *agent, const uint8_t *end, uint8_t type,
                          struct gc_wire *fields)
{
    size_t size = (size_t)(end - agent->buffer);

    gc_put_number(agent->buffer, size - LENGTH_SIZE);
    gc_status status = send_all(agent, size);
    if (status == GC_OK)
        status = receive_all(agent, LENGTH_SIZE);
    if (status != GC_OK)
        return status;

    size = gc_wire_number(&(struct gc_wire){agent->buffer, LENGTH_SIZE, false});
    status = size == 0 || size > MAX_MESSAGE_SIZE ? fail_reply() : receive_all(agent, size);
    if (status != GC_OK)
        return status;
    if (agent->buffer[0] == FAILURE)
        return gc_fail(GC_ERR_NO_KEY, "ssh-agent refused to use the key");
    *fields = (struct gc_wire){agent->buffer + 1, size - 1, false};
    return agent->buffer[0] == type ? GC_OK : fail_reply();
}

static gc_status find_key(struct gc_agent *agent)
{
    struct gc_wire fields;

    gc_status status = exchange(agent, begin_request(agent, LIST_KEYS), KEYS, &fields);
    if (status != GC_OK)
        return status;
    for (uint32_t left = gc_wire_number(&fields); left > 0 && !fields.overrun; left--) {
        struct gc_wire key = gc_wire_string(&fields);
        if (key.size == agent->key.size && memcmp(key.bytes, agent->key.bytes, key.size) == 0)
            return GC_OK;
        gc_wire_string(&fields); /* its comment */
    }
    return fields.overrun ? fail_reply()
                          : gc_fail(GC_ERR_NO_KEY, "ssh-agent does not hold its private key");
}

gc_status gc_agent_open(struct gc_agent **agent, const char *socket_path,
                        const struct gc_ssh_blob *key)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct gc_agent *made = *agent = malloc(sizeof *made);

    if (!made)
        return gc_fail_memory();
    made->key = *key;
    made->fd = -1;
    errno = ENAMETOOLONG;
    if (!memccpy(address.sun_path, socket_path, '\0', sizeof address.sun_path) ||
        (made->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0 ||
        TEMP_FAILURE_RETRY(connect(made->fd, (struct sockaddr *)&address, sizeof address)) != 0)
        return gc_fail_errno("cannot reach ssh-agent at %s", socket_path);
    return find_key(made);
}

void gc_agent_close(struct gc_agent *agent)
{
    if (agent && agent->fd >= 0)
        close(agent->fd);
    free(agent);
}

gc_status gc_agent_sign(struct gc_agent *agent, struct gc_signature *item)
{
    static const uint8_t flags[GC_ALGORITHMS] = {[GC_RSA_SHA2_512] = 4, [GC_RSA_SHA2_256] = 2};
    const char *algorithm = gc_algorithm_names[item->algorithm];
    struct gc_wire fields;

    uint8_t *end = gc_put_string(begin_request(agent, SIGN), agent->key.bytes, agent->key.size);
    end = gc_put_string(end, item->message, item->message_size);
    gc_status status =
        exchange(agent, gc_put_number(end, flags[item->algorithm]), SIGNATURE, &fields);
    if (status != GC_OK)
        return status;

    struct gc_wire signature = gc_wire_string(&fields);
    struct gc_wire name = gc_wire_string(&signature), bytes = gc_wire_string(&signature);
    if (signature.overrun)
        return fail_reply();
    if (!gc_wire_equals(name, algorithm)) /* an old agent ignores the flags, and uses SHA-1 */
        return gc_fail(GC_ERR_UNSUPPORTED, "ssh-agent cannot sign with %s", algorithm);
    return gc_signature_set(item, bytes.bytes, bytes.size) ? GC_OK : fail_reply();
}
