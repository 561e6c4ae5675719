"""The frames and columns of proto/cloudtick/v1/plugin.proto."""

import struct
import sys
from array import array

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

LENGTH = struct.Struct("<I")


class Wire:
    def __init__(self, descriptor):
        self._reader = open(descriptor, "rb")
        self._writer = open(descriptor, "wb", closefd=False)
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(self._read_frame()).file:
            pool.Add(file)
        self._call, self._reply = (
            message_factory.GetMessageClass(pool.FindMessageTypeByName(f"cloudtick.v1.{name}"))
            for name in ("PluginCall", "PluginReply")
        )

    def receive(self):
        return self._call.FromString(self._read_frame())

    def send(self, **reply):
        frame = self._reply(**reply).SerializeToString()
        self._writer.write(LENGTH.pack(len(frame)) + frame)
        self._writer.flush()

    def _read_frame(self):
        head = self._reader.read(LENGTH.size)
        if not head:
            sys.exit()
        return self._reader.read(LENGTH.unpack(head)[0])


def _little_endian(values):
    if sys.byteorder == "big":
        values.byteswap()
    return values


def read_column(column):
    return _little_endian(array("d" if column.DESCRIPTOR.name == "Float64Column" else "i", column.values))


def float_column(values):
    return {"values": _little_endian(array("d", values)).tobytes()}


def read_rows(table):
    """A dict for each row, of the columns that the table has."""
    columns = {
        field.name: read_column(value)
        for field, value in table.ListFields()
        if field.message_type and field.name != "qos"
    }
    return [dict(zip(columns, row)) for row in zip(*columns.values())]
