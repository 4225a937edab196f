// Connects a sandboxed program, which may not call connect(), to the mirror. The program sends a
// request on an inherited socket, and receives a connected socket through SCM_RIGHTS.
#pragma once

#include <thread>

#include "platform/descriptor.hpp"

namespace clinic {

/// The environment variable that contains the number of the inherited descriptor.
constexpr const char* kConnectionBrokerVariable = "CLINIC_MIRROR_DOOR";

class ConnectionBroker {
 public:
  /// Brokers connections to `port` on the loopback address only.
  explicit ConnectionBroker(int port);
  ~ConnectionBroker();

  /// Returns the client end, which the program inherits.
  int descriptor() const { return client_socket_.get(); }

 private:
  Descriptor server_socket_;
  Descriptor client_socket_;
  std::thread server_thread_;
};

/// Requests a connection through `broker_socket`. Returns a connected socket, or -1. Thread-safe.
int request_connection(int broker_socket);

}  // namespace clinic
