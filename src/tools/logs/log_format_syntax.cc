// Reads formats as nginx's and Apache's configurations spell them.
#include <algorithm>
#include <utility>

#include "tools/logs/log_format.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

using FormatPieces = std::vector<FormatPiece>;

void SkipBlanks(std::string_view& text) {
  while (Take(text, ' ') || Take(text, '\t') || Take(text, '\n') || Take(text, '\r') ||
         TakeWord(text, "\\\n")) {
  }
}

// Consumes text up to an unescaped `quote`, and the quote. With '\0', it consumes all.
std::string TakeEscaped(std::string_view& text, char quote) {
  std::string plain;
  while (!text.empty() && !Take(text, quote)) {
    if (TakeWord(text, "\\\n")) continue;
    if (TakeWord(text, "\\t")) {
      plain += '\t';
      continue;
    }
    if (text.starts_with("\\\"") || text.starts_with("\\'") || text.starts_with("\\\\")) {
      text.remove_prefix(1);
    }
    plain += text.front();
    text.remove_prefix(1);
  }
  return plain;
}

// The format itself, without the directive and the quotes around it.
std::string Unwrapped(std::string_view text) {
  SkipBlanks(text);
  std::string_view rest = text;
  const bool is_directive =
      TakeWord(rest, "log_format") || TakeWord(rest, "LogFormat") || TakeWord(rest, "CustomLog");
  // A format may itself start with a quote, as "$remote_addr" "$status" does.
  const std::size_t second_quote = text.starts_with('"') ? FindQuote(text, 1) : text.size();
  const bool is_one_string =
      second_quote < text.size() && text.find_first_of("\"$%", second_quote + 1) == text.npos;
  if (!is_directive && !is_one_string && !text.starts_with('\'')) return TakeEscaped(text, '\0');

  std::string format;
  for (SkipBlanks(rest); !rest.empty() && !rest.starts_with(';'); SkipBlanks(rest)) {
    if (const char quote = rest.front(); quote == '"' || quote == '\'') {
      rest.remove_prefix(1);
      format += TakeEscaped(rest, quote);
    } else if (quote == '#') {
      TakeUntil(rest, '\n');
    } else {  // The format's name, or escape=json.
      rest.remove_prefix(std::min(rest.find_first_of(" \t\r\n;"), rest.size()));
    }
  }
  return format;
}

// Variables with nothing between them cannot be told apart, so they become one.
void AddVariable(FormatPieces& pieces, std::string name, std::size_t spaces = 0) {
  if (pieces.size() == 1 || !pieces.back().text.empty()) {
    pieces.push_back({std::move(name), "", spaces});
    return;
  }
  const auto is_url = [](std::string_view part) { return part.ends_with("uri") || part == "url"; };
  FormatPiece& last = pieces.back();
  last.name = is_url(last.name) || is_url(name) ? "url" : last.name + '+' + name;
  last.spaces += spaces;
  last.ends_in_args = name == "args" || name == "query_string";
}

bool IsInVariable(char c) { return IsLetter(c) || IsDigit(c) || c == '_'; }

FormatPieces ParseNginxFormat(std::string_view format) {
  FormatPieces pieces(1);
  while (true) {
    const bool has_more = format.find('$') != std::string_view::npos;
    pieces.back().text += TakeUntil(format, '$');
    if (!has_more) return pieces;
    const bool has_braces = Take(format, '{');
    const std::string name(format.begin(), std::ranges::find_if_not(format, IsInVariable));
    format.remove_prefix(name.size());
    if (has_braces) Take(format, '}');
    if (name.empty()) {
      pieces.back().text += '$';
    } else {
      AddVariable(pieces, ToLower(name), name == "time_local" ? 1 : name == "request" ? 2 : 0);
    }
  }
}

// %{FORMAT}t. One time is often written in parts, as in %{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t.
void AddApacheTime(FormatPieces& pieces, std::string_view spelling) {
  FormatPiece& last = pieces.back();
  const auto spaces = static_cast<std::size_t>(std::ranges::count(spelling, ' '));
  if (last.name != "time" || last.text.size() > 1 || last.text.find_first_not_of(" .:T") == 0) {
    return AddVariable(pieces, "time", spaces);
  }
  last.spaces += spaces + (last.text == " " ? 1 : 0);
  last.text.clear();
}

std::string ApacheVariable(char letter, std::string_view argument) {
  constexpr std::pair<char, std::string_view> kVariables[] = {{'a', "client_ip"},
                                                              {'h', "remote_addr"},
                                                              {'A', "server_addr"},
                                                              {'l', "ident"},
                                                              {'u', "remote_user"},
                                                              {'r', "request"},
                                                              {'s', "status"},
                                                              {'b', "body_bytes_sent"},
                                                              {'B', "body_bytes_sent"},
                                                              {'O', "bytes_sent"},
                                                              {'I', "request_length"},
                                                              {'m', "request_method"},
                                                              {'U', "uri"},
                                                              {'q', "query_string"},
                                                              {'H', "server_protocol"},
                                                              {'v', "server_name"},
                                                              {'V', "host"},
                                                              {'p', "server_port"},
                                                              {'T', "request_time"},
                                                              {'D', "request_time_us"},
                                                              {'f', "request_filename"}};
  std::string name = ToLower(argument);
  std::ranges::replace(name, '-', '_');
  if (letter == 'i') return "http_" + name;
  if (letter == 'o') return "sent_http_" + name;
  if (letter == 'C') return "cookie_" + name;
  if ((letter == 'a' || letter == 'h') && name == "c") return "remote_ip";
  for (const auto& [known, variable] : kVariables) {
    if (letter == known) return std::string(variable);
  }
  return name.empty() ? std::string{'%', letter} : name;
}

absl::StatusOr<FormatPieces> ParseApacheFormat(std::string_view format) {
  FormatPieces pieces(1);
  while (true) {
    const std::size_t percent = format.find('%');
    const std::string_view directive = format.substr(std::min(percent, format.size()));
    pieces.back().text += TakeUntil(format, '%');
    if (directive.empty()) return pieces;
    if (Take(format, '%')) {
      pieces.back().text += '%';
      continue;
    }
    format.remove_prefix(std::min(format.find_first_not_of("<>!,0123456789"), format.size()));
    const std::string_view argument = Take(format, '{') ? TakeUntil(format, '}') : "";
    if (!TakeWord(format, "^t")) Take(format, '>');
    if (format.empty() || !IsLetter(format.front())) {
      return Error("--log-format has {}, which is not one of Apache's directives",
                   Quoted(directive, 20));
    }
    const char letter = format.front();
    format.remove_prefix(1);
    if (letter != 't') {
      AddVariable(pieces, ApacheVariable(letter, argument), letter == 'r' ? 2 : 0);
    } else if (argument.empty()) {
      pieces.back().text += '[';
      pieces.push_back({"time_local", "]"});
    } else {
      AddApacheTime(pieces, argument);
    }
  }
}

}  // namespace

absl::StatusOr<std::vector<FormatPiece>> ParseLogFormat(std::string_view pasted) {
  std::string format = Unwrapped(pasted);
  format.erase(format.find_last_not_of(" \n") + 1);
  format.erase(0, format.find_first_not_of(' '));
  absl::StatusOr<FormatPieces> pieces = ParseNginxFormat(format);
  if (pieces->size() == 1) pieces = ParseApacheFormat(format);
  if (!pieces.ok() || pieces->size() > 1) return pieces;
  return Error(
      "--log-format {} has no field such as $remote_addr or %h; put it in single quotes, so that "
      "the shell leaves it as it is",
      Quoted(pasted));
}

}  // namespace footfall::importer
