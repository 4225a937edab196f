// Assertions that several test programs share.
#pragma once

#include <gmock/gmock.h>

#include "platform/error.hpp"

/// Expects `statement` to throw a clinic::Error whose message contains `text`.
#define EXPECT_ERROR(statement, text)     \
  EXPECT_THAT([&] { (void)(statement); }, \
              testing::ThrowsMessage<clinic::Error>(testing::HasSubstr(text)))
