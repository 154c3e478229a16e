// Records what a GPU runs, through the toolkit's CUPTI, which is loaded when first needed.
#pragma once

#include "support/Activity.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace curepl::cupti {

llvm::Error startRecording(llvm::ArrayRef<std::string> LibraryFolders);
/// The device must be idle.
std::vector<Activity> stopRecording();

} // namespace curepl::cupti
