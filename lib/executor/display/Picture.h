// The kinds of picture. Each reads its data a piece at a time, and its size has a limit that does
// not depend on the data's.
#pragma once

#include "curepl/Display.h"
#include "llvm/Support/JSON.h"

namespace curepl {
class Device;
} // namespace curepl

namespace curepl::pictures {

using detail::Request;

struct Picture {
  /// For a front end that shows only text.
  std::string Text;
  /// By MIME type, as Jupyter takes them: binary forms are in base64.
  llvm::json::Object Forms;
};

/// Lines or dots.
llvm::Expected<Picture> drawPlot(const Request &Asked, Device *Cuda);
llvm::Expected<Picture> drawHistogram(const Request &Asked, Device *Cuda);
llvm::Expected<Picture> drawImage(const Request &Asked, Device *Cuda);
llvm::Expected<Picture> drawHeatMap(const Request &Asked, Device *Cuda);
llvm::Expected<Picture> drawTable(const Request &Asked, Device *Cuda);

} // namespace curepl::pictures
