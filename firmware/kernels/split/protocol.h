// What the parts of the operating system say to each other when they are on different nodes.
#pragma once

#include <weir/abi/cluster.h>
#include <weir/abi/volume.h>
#include <weir/common.h>

#define MAX_DEVICES 16           // of each kind
#define PIECE_BYTES (16 * 1024)  // the most that one read or send moves, and the size of a cached block
#define HEAD_BYTES 448           // the most text that goes with a send
#define MESSAGE_TEXT_BYTES (WEIR_LONGEST_PATH + 1)

enum mode { MODE_CONVENTIONAL, MODE_ACTIVE, MODE_DIRECT };

// The host works this out, and sends it to each device.
struct layout {
  uint32_t mode;
  uint32_t prefetch_bytes;
  uint32_t harts;
  uint32_t interface_count;
  uint32_t disk_count;
  weir_node host;
  weir_node interfaces[MAX_DEVICES];
  weir_node disks[MAX_DEVICES];
};

extern struct layout layout;

struct file {
  uint64_t offset;
  uint64_t size;
  uint32_t modified;  // these two are as in its struct weir_volume_entry
  uint32_t version;
  uint32_t type;  // an enum weir_file_type, or 0 if there is no such file
  uint32_t disk;
};

enum message_kind {
  MESSAGE_REPLY,
  MESSAGE_START,  // to a device; text: the layout

  // Calls to a controller.
  MESSAGE_FIND,  // text: a path; replies with `file`
  MESSAGE_READ,  // writes `length` bytes of `file` from `position` to `data`, and then replies

  // To an interface. A send is a call.
  MESSAGE_SEND,       // text, and then `length` bytes from `data`
  MESSAGE_SEND_FILE,  // text, and then `length` bytes of `file` from `position`
  MESSAGE_CLOSE,      // the host's last word on a connection

  // From an interface.
  MESSAGE_OPENED,    // text: the IP address to which the client has connected
  MESSAGE_RECEIVED,  // text
  MESSAGE_WRITABLE,  // after a send that left no room
  MESSAGE_ENDED,     // the peer will send no more
  MESSAGE_BROKEN,    // nor receive any more
};

// In the `length` of the reply to a read or a send.
enum {
  REPLY_HAS_ROOM = 1,    // for another send
  REPLY_UNREADABLE = 2,  // the disk failed, and nothing was sent
};

// Its text follows it.
struct message {
  uint8_t kind;
  uint8_t device;  // which interface or controller it concerns
  uint16_t connection;
  uint16_t text_bytes;
  uint16_t consumed;  // with a send: how many received bytes the server has done with since the last
  uint32_t call;
  uint32_t length;
  struct weir_place data;
  uint64_t position;
  struct file file;
};
