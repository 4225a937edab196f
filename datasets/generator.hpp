// The default data set: synthetic, learnable, labelled images that depend on the seed.
#pragma once

#include "datasets/image_set.hpp"

namespace clinic {

/// Generates ten classes of noisy coloured stripes. Each class is two stripe patterns, each with an
/// angle, a frequency and a colour.
ImageSet generate_images(const DataRequest& request);

}  // namespace clinic
