#include "pgobench/harness/catalogue/download.h"

#include <array>
#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>

#include "pgobench/graph/error.h"
#include "pgobench/harness/catalogue/shared_library.h"

#define PGO_CURL(function) PGO_SHARED_FUNCTION("libcurl.so.4", function)

namespace pgo {
namespace {

// Taking fewer bytes than offered ends the transfer.
std::size_t AppendToBody(const char* bytes, std::size_t /*one*/, std::size_t size, void* target) {
  std::string& body = *static_cast<std::string*>(target);
  if (body.size() + size > kLargestDownload) return 0;
  body.append(bytes, size);
  return size;
}

}  // namespace

std::string Download(const std::string& url) {
  constexpr long kPatienceSeconds = 20;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(PGO_CURL(curl_easy_init)(),
                                                                   PGO_CURL(curl_easy_cleanup));
  std::string body;
  std::array<char, CURL_ERROR_SIZE> cause{};
  CURL* curl = handle.get();
  const auto set_option = PGO_CURL(curl_easy_setopt);
  set_option(curl, CURLOPT_URL, url.c_str());
  set_option(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(curl, CURLOPT_FOLLOWLOCATION, 1L);
  set_option(curl, CURLOPT_MAXREDIRS, 5L);
  set_option(curl, CURLOPT_FAILONERROR, 1L);
  set_option(curl, CURLOPT_ACCEPT_ENCODING, "");  // Any that this libcurl can decode.
  set_option(curl, CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  set_option(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);  // Bytes a second.
  set_option(curl, CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  set_option(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(kLargestDownload));
  set_option(curl, CURLOPT_WRITEFUNCTION, AppendToBody);
  set_option(curl, CURLOPT_WRITEDATA, &body);
  set_option(curl, CURLOPT_ERRORBUFFER, cause.data());
  const CURLcode code = PGO_CURL(curl_easy_perform)(curl);
  if (code == CURLE_OK) return body;
  if (code == CURLE_WRITE_ERROR || code == CURLE_FILESIZE_EXCEEDED) {
    throw InputError(fmt::format("larger than the limit of {} MiB", kLargestDownload >> 20));
  }
  throw InputError(cause[0] != '\0' ? cause.data() : PGO_CURL(curl_easy_strerror)(code));
}

}  // namespace pgo
