#include "datasets/connection_broker.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "platform/error.hpp"

namespace clinic {
namespace {

/// A one-byte message with a control buffer for one descriptor.
struct DescriptorMessage {
  char byte = 0;
  iovec content{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &content,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
};

void send_connection(int broker_socket, int port) {
  const Descriptor connection(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int connection_fd = connection.get();
  const sockaddr_in mirror{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  DescriptorMessage packet;
  if (::connect(connection_fd, reinterpret_cast<const sockaddr*>(&mirror), sizeof mirror) == 0) {
    cmsghdr* header = CMSG_FIRSTHDR(&packet.message);
    *header = {CMSG_LEN(sizeof connection_fd), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), &connection_fd, sizeof connection_fd);
  } else {
    packet.message.msg_controllen = 0;
  }
  TEMP_FAILURE_RETRY(::sendmsg(broker_socket, &packet.message, MSG_NOSIGNAL));
}

}  // namespace

ConnectionBroker::ConnectionBroker(int port) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("cannot create a socket pair: {}", get_errno_message());
  }
  server_socket_ = Descriptor(ends[0]);
  client_socket_ = Descriptor(ends[1]);
  server_thread_ = std::thread([broker_socket = ends[0], port] {
    for (char request = 0; TEMP_FAILURE_RETRY(::recv(broker_socket, &request, 1, 0)) > 0;) {
      send_connection(broker_socket, port);
    }
  });
}

ConnectionBroker::~ConnectionBroker() {
  ::shutdown(server_socket_.get(), SHUT_RDWR);
  server_thread_.join();
}

// Threads may receive each other's responses, which are interchangeable.
int request_connection(int broker_socket) {
  DescriptorMessage packet;
  if (TEMP_FAILURE_RETRY(::send(broker_socket, &packet.byte, 1, MSG_NOSIGNAL)) != 1 ||
      TEMP_FAILURE_RETRY(::recvmsg(broker_socket, &packet.message, MSG_CMSG_CLOEXEC)) != 1) {
    return -1;
  }
  int connection = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&packet.message)) {
    std::memcpy(&connection, CMSG_DATA(header), sizeof connection);
  }
  return connection;
}

}  // namespace clinic
