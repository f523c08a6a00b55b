// The Portals 3.3 interface. docs/portals.md has the limits, and what the two modes do with each call.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t ptl_size_t;
typedef uint64_t ptl_match_bits_t;
typedef uint64_t ptl_hdr_data_t;
typedef uint64_t ptl_sr_value_t;
typedef uint32_t ptl_nid_t;
typedef uint32_t ptl_pid_t;
typedef uint32_t ptl_uid_t;
typedef uint32_t ptl_jid_t;
typedef uint32_t ptl_pt_index_t;
typedef uint32_t ptl_ac_index_t;
typedef uint32_t ptl_interface_t;
typedef uint32_t ptl_sr_index_t;
typedef uint32_t ptl_seq_t;
typedef uint32_t ptl_ni_fail_t;
typedef uint32_t ptl_time_t;  // milliseconds
typedef uint32_t ptl_handle_any_t;
typedef ptl_handle_any_t ptl_handle_ni_t;
typedef ptl_handle_any_t ptl_handle_me_t;
typedef ptl_handle_any_t ptl_handle_md_t;
typedef ptl_handle_any_t ptl_handle_eq_t;

#define PTL_NID_ANY ((ptl_nid_t)UINT32_MAX)
#define PTL_PID_ANY ((ptl_pid_t)UINT32_MAX)
#define PTL_UID_ANY ((ptl_uid_t)UINT32_MAX)
#define PTL_JID_ANY ((ptl_jid_t)UINT32_MAX)
#define PTL_PT_INDEX_ANY ((ptl_pt_index_t)UINT32_MAX)
#define PTL_TIME_FOREVER ((ptl_time_t)UINT32_MAX)
#define PTL_INVALID_HANDLE ((ptl_handle_any_t)UINT32_MAX)
#define PTL_EQ_NONE ((ptl_handle_eq_t)0)
#define PTL_IFACE_DEFAULT ((ptl_interface_t)0)
#define PTL_EQ_HANDLER_NONE NULL
#define PTL_MD_THRESH_INF (-1)
#define PTL_NI_OK ((ptl_ni_fail_t)0)
#define PTL_NI_FAIL ((ptl_ni_fail_t)1)
#define PTL_SR_DROP_COUNT ((ptl_sr_index_t)0)

#define PTL_MD_OP_PUT 0x1U
#define PTL_MD_OP_GET 0x2U
#define PTL_MD_MANAGE_REMOTE 0x4U
#define PTL_MD_TRUNCATE 0x8U
#define PTL_MD_ACK_DISABLE 0x10U
#define PTL_MD_IOVEC 0x20U
#define PTL_MD_MAX_SIZE 0x40U
#define PTL_MD_EVENT_START_DISABLE 0x80U
#define PTL_MD_EVENT_END_DISABLE 0x100U
#define PTL_MD_EVENT_AUTO_UNLINK_ENABLE 0x200U    // Cray's; here that event is on by default
#define PTL_MD_EVENT_MANUAL_UNLINK_ENABLE 0x400U  // Cray's: an explicit unlink logs PTL_EVENT_UNLINK too
#define PTL_MD_EVENT_UNLINK_DISABLE 0x800U        // Weir's: omit PTL_EVENT_UNLINK

enum {
  PTL_OK,
  PTL_AC_INDEX_INVALID,
  PTL_EQ_DROPPED,
  PTL_EQ_EMPTY,
  PTL_EQ_INVALID,
  PTL_FAIL,
  PTL_HANDLE_INVALID,
  PTL_IFACE_INVALID,
  PTL_MD_ILLEGAL,
  PTL_MD_INVALID,
  PTL_MD_IN_USE,
  PTL_MD_NO_UPDATE,
  PTL_ME_INVALID,
  PTL_ME_IN_USE,
  PTL_ME_LIST_TOO_LONG,
  PTL_NI_INVALID,
  PTL_NO_INIT,
  PTL_NO_SPACE,
  PTL_PID_INVALID,
  PTL_PROCESS_INVALID,
  PTL_PT_FULL,
  PTL_PT_INDEX_INVALID,
  PTL_SEGV,
  PTL_SR_INDEX_INVALID,
  PTL_UNKNOWN_ERROR,
  PTL_IFACE_DUP,  // Cray's; never returned, since a second PtlNIInit() succeeds
};

typedef enum { PTL_RETAIN, PTL_UNLINK } ptl_unlink_t;
typedef enum { PTL_INS_BEFORE, PTL_INS_AFTER } ptl_ins_pos_t;
typedef enum { PTL_ACK_REQ, PTL_NO_ACK_REQ, PTL_NOACK_REQ = PTL_NO_ACK_REQ } ptl_ack_req_t;

typedef enum {
  PTL_EVENT_GET_START,
  PTL_EVENT_GET_END,
  PTL_EVENT_PUT_START,
  PTL_EVENT_PUT_END,
  PTL_EVENT_GETPUT_START,
  PTL_EVENT_GETPUT_END,
  PTL_EVENT_REPLY_START,
  PTL_EVENT_REPLY_END,
  PTL_EVENT_SEND_START,
  PTL_EVENT_SEND_END,
  PTL_EVENT_ACK,
  PTL_EVENT_UNLINK,
} ptl_event_kind_t;

typedef struct {
  ptl_nid_t nid;
  ptl_pid_t pid;
} ptl_process_id_t;

typedef struct {
  int max_mes;
  int max_mds;
  int max_eqs;
  int max_ac_index;
  int max_pt_index;
  int max_md_iovecs;
  int max_me_list;
  int max_getput_md;
} ptl_ni_limits_t;

typedef struct {
  void* start;
  ptl_size_t length;
  int threshold;
  ptl_size_t max_size;
  unsigned int options;
  void* user_ptr;
  ptl_handle_eq_t eq_handle;
} ptl_md_t;

typedef struct {
  void* iov_base;
  ptl_size_t iov_len;
} ptl_md_iovec_t;

typedef struct {
  ptl_event_kind_t type;
  ptl_process_id_t initiator;
  ptl_uid_t uid;
  ptl_jid_t jid;
  ptl_pt_index_t pt_index;
  ptl_match_bits_t match_bits;
  ptl_size_t rlength;
  ptl_size_t mlength;
  ptl_size_t offset;
  ptl_handle_md_t md_handle;
  ptl_md_t md;
  ptl_hdr_data_t hdr_data;
  ptl_seq_t link;
  ptl_ni_fail_t ni_fail_type;
  volatile ptl_seq_t sequence;
} ptl_event_t;

typedef void (*ptl_eq_handler_t)(ptl_event_t* event);

int PtlInit(int* max_interfaces);
void PtlFini(void);

int PtlNIInit(ptl_interface_t interface, ptl_pid_t pid, ptl_ni_limits_t* desired, ptl_ni_limits_t* actual,
              ptl_handle_ni_t* ni);
int PtlNIFini(ptl_handle_ni_t ni);
int PtlNIStatus(ptl_handle_ni_t ni, ptl_sr_index_t index, ptl_sr_value_t* value);
int PtlNIDist(ptl_handle_ni_t ni, ptl_process_id_t process, unsigned long* distance);
int PtlNIHandle(ptl_handle_any_t handle, ptl_handle_ni_t* ni);
int PtlGetId(ptl_handle_ni_t ni, ptl_process_id_t* id);
int PtlGetUid(ptl_handle_ni_t ni, ptl_uid_t* uid);
int PtlGetJid(ptl_handle_ni_t ni, ptl_jid_t* jid);
int PtlACEntry(ptl_handle_ni_t ni, ptl_ac_index_t index, ptl_process_id_t match_id, ptl_uid_t uid, ptl_jid_t jid,
               ptl_pt_index_t portal);

int PtlMEAttach(ptl_handle_ni_t ni, ptl_pt_index_t portal, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_ins_pos_t position, ptl_handle_me_t* me);
int PtlMEAttachAny(ptl_handle_ni_t ni, ptl_pt_index_t* portal, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                   ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_handle_me_t* me);
int PtlMEInsert(ptl_handle_me_t base, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t unlink, ptl_ins_pos_t position, ptl_handle_me_t* me);
int PtlMEUnlink(ptl_handle_me_t me);

int PtlMDAttach(ptl_handle_me_t me, ptl_md_t md, ptl_unlink_t unlink, ptl_handle_md_t* handle);
int PtlMDBind(ptl_handle_ni_t ni, ptl_md_t md, ptl_unlink_t unlink, ptl_handle_md_t* handle);
int PtlMDUnlink(ptl_handle_md_t handle);
int PtlMDUpdate(ptl_handle_md_t handle, ptl_md_t* old_md, ptl_md_t* new_md, ptl_handle_eq_t test_eq);

// PtlMEInsert, PtlMDAttach and PtlMDUpdate's test in one step. A refusal leaves nothing behind.
int PtlMEMDPost(ptl_handle_ni_t ni, ptl_handle_me_t base, ptl_process_id_t match_id, ptl_match_bits_t match_bits,
                ptl_match_bits_t ignore_bits, ptl_unlink_t me_unlink, ptl_ins_pos_t position, ptl_md_t md,
                ptl_unlink_t md_unlink, ptl_handle_me_t* me, ptl_handle_md_t* handle, ptl_handle_eq_t test_eq);
extern __typeof__(PtlMEMDPost) PtlPost;

int PtlEQAlloc(ptl_handle_ni_t ni, ptl_size_t count, ptl_eq_handler_t handler, ptl_handle_eq_t* eq);
int PtlEQFree(ptl_handle_eq_t eq);
int PtlEQGet(ptl_handle_eq_t eq, ptl_event_t* event);
int PtlEQWait(ptl_handle_eq_t eq, ptl_event_t* event);
int PtlEQPoll(ptl_handle_eq_t* eqs, int count, ptl_time_t timeout, ptl_event_t* event, int* which);

int PtlPut(ptl_handle_md_t md, ptl_ack_req_t ack, ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac,
           ptl_match_bits_t match_bits, ptl_size_t remote_offset, ptl_hdr_data_t hdr_data);
int PtlPutRegion(ptl_handle_md_t md, ptl_size_t local_offset, ptl_size_t length, ptl_ack_req_t ack,
                 ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac, ptl_match_bits_t match_bits,
                 ptl_size_t remote_offset, ptl_hdr_data_t hdr_data);
int PtlGet(ptl_handle_md_t md, ptl_process_id_t target, ptl_pt_index_t portal, ptl_ac_index_t ac,
           ptl_match_bits_t match_bits, ptl_size_t remote_offset);
int PtlGetRegion(ptl_handle_md_t md, ptl_size_t local_offset, ptl_size_t length, ptl_process_id_t target,
                 ptl_pt_index_t portal, ptl_ac_index_t ac, ptl_match_bits_t match_bits, ptl_size_t remote_offset);
int PtlGetPut(ptl_handle_md_t get_md, ptl_handle_md_t put_md, ptl_process_id_t target, ptl_pt_index_t portal,
              ptl_ac_index_t ac, ptl_match_bits_t match_bits, ptl_size_t remote_offset, ptl_hdr_data_t hdr_data);

const char* PtlErrorStr(unsigned code);
const char* PtlEventKindStr(ptl_event_kind_t kind);
const char* PtlNIFailStr(ptl_handle_ni_t ni, ptl_ni_fail_t failure);

#define PtlHandleIsEqual(a, b) ((a) == (b))

#ifdef __cplusplus
}
#endif
