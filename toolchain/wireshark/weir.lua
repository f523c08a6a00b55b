-- A Wireshark dissector for Weir's packets: tshark -X lua_script:packets.lua -r packets.pcap
-- The layout is that of struct weir_header, in <weir/abi/packet.h>.

local names = NODE_NAMES or {}
local kinds = {
  "MESSAGE", "MESSAGE_END", "DISK_REQUEST", "DISK_WRITE", "INVOKE", "STREAM", "STREAM_ASK", "STREAM_CREDIT", "PACKET",
  [0x40] = "REMOTE_COMMAND", [0x41] = "REMOTE_WRITE", [0x42] = "REMOTE_READ", [0x43] = "REMOTE_REPLY",
  [0x44] = "REMOTE_END", [0x45] = "REMOTE_EVENT",
}
local header_bytes = 16

local weir = Proto("weir", "Weir packet")
local header = {
  { 0, 2, ProtoField.uint16("weir.destination", "Destination", base.DEC, NODE_NAMES) },
  { 2, 2, ProtoField.uint16("weir.source", "Source", base.DEC, NODE_NAMES) },
  { 4, 2, ProtoField.uint16("weir.length", "Length") },
  { 6, 1, ProtoField.uint8("weir.kind", "Kind", base.DEC, kinds) },
  { 7, 1, ProtoField.uint8("weir.serial", "Serial") },
  { 8, 4, ProtoField.uint32("weir.address", "Address", base.HEX) },
  { 12, 2, ProtoField.uint16("weir.tag", "Tag") },
  { 14, 1, ProtoField.uint8("weir.handler", "Handler") },
  { 15, 1, ProtoField.uint8("weir.cpu", "CPU") },
}
local payload = ProtoField.bytes("weir.payload", "Payload")

local fields = { payload }
for _, field in ipairs(header) do table.insert(fields, field[3]) end
weir.fields = fields

function weir.dissector(bytes, info, tree)
  local subtree = tree:add(weir, bytes())
  for _, field in ipairs(header) do subtree:add_le(field[3], bytes(field[1], field[2])) end
  if bytes:len() > header_bytes then subtree:add(payload, bytes(header_bytes)) end

  local function node_at(offset)
    local id = bytes(offset, 2):le_uint()
    return names[id] or tostring(id)
  end
  info.cols.protocol = "Weir"
  info.cols.info = string.format("%s > %s: %s, %d bytes, address 0x%x, tag %d", node_at(2), node_at(0),
    kinds[bytes(6, 1):uint()] or "?", bytes(4, 2):le_uint(), bytes(8, 4):le_uint(), bytes(12, 2):le_uint())
end

DissectorTable.get("ethertype"):add(0x88b5, weir)

-- A SeaStar packet: its envelope, and then its bytes. The label is read as the shipped firmware's protocol.h has it.
local seastar = Proto("seastar", "SeaStar packet")
local packet_kinds = { [0] = "header", "body", "tail", "cut" }
local label_kinds = {
  [0] = { [0] = "REQUEST", "OFFER", "RESPONSE", "BODY" },
  { [0] = "ACK", "FIRST_POSTBOOT_ACK", "CLEAR", "PREBOOT_ACK", "NACK", "NACK_OUT_OF_ORDER", "NACK_OFFER", "NOTICE" },
}
local envelope = {
  { 0, 2, ProtoField.uint16("seastar.destination", "Destination") },
  { 2, 2, ProtoField.uint16("seastar.source", "Source") },
  { 4, 1, ProtoField.uint8("seastar.kind", "Kind", base.DEC, packet_kinds) },
  { 5, 1, ProtoField.uint8("seastar.channel", "Channel", base.DEC, { [0] = "data", "control" }) },
  { 6, 2, ProtoField.uint16("seastar.length", "Length") },
  { 8, 4, ProtoField.uint32("seastar.label", "Label", base.HEX) },
  { 8, 2, ProtoField.uint16("seastar.sequence", "Sequence number") },
  { 12, 4, ProtoField.uint32("seastar.body_bytes", "Bytes in the body") },
  { 16, 4, ProtoField.uint32("seastar.crc", "CRC-32 so far", base.HEX) },
}
local envelope_bytes = 20
local meaning = ProtoField.string("seastar.meaning", "Meaning")
local data = ProtoField.bytes("seastar.data", "Data")

local seastar_fields = { meaning, data }
for _, field in ipairs(envelope) do table.insert(seastar_fields, field[3]) end
seastar.fields = seastar_fields

function seastar.dissector(bytes, info, tree)
  local subtree = tree:add(seastar, bytes())
  for _, field in ipairs(envelope) do subtree:add_le(field[3], bytes(field[1], field[2])) end
  local name = label_kinds[bytes(5, 1):uint()][bytes(11, 1):bitfield(0, 3)] or "?"
  subtree:add(meaning, bytes(11, 1), name)
  if bytes:len() > envelope_bytes then subtree:add(data, bytes(envelope_bytes)) end

  info.cols.protocol = "SeaStar"
  info.cols.info = string.format("%d > %d: %s %d, %s, %d bytes", bytes(2, 2):le_uint(), bytes(0, 2):le_uint(), name,
    bytes(8, 2):le_uint(), packet_kinds[bytes(4, 1):uint()], bytes(6, 2):le_uint())
end

DissectorTable.get("ethertype"):add(0x88b6, seastar)
