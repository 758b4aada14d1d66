#include "tools/logs/request.h"

#include <algorithm>

#include "tools/logs/words.h"

namespace footfall::importer {

Field Field::Meant(std::string_view name) {
  struct Known {
    std::string_view plain_name;
    Meaning meaning;
    std::vector<std::size_t> sources;
  };
  static const Known known_fields[] = {
      {"ip", Meaning::kClient, {Slot::kPeer, Slot::kForwardedFor}},
      {"peer", Meaning::kSlot, {Slot::kPeer}},
      {"xforwardedfor", Meaning::kSlot, {Slot::kForwardedFor}},
      {"time", Meaning::kSlot, {Slot::kTime}},
      {"status", Meaning::kSlot, {Slot::kStatus}},
      {"useragent", Meaning::kSlot, {Slot::kAgent}},
      {"referer", Meaning::kSlot, {Slot::kReferer}},
      {"referrer", Meaning::kSlot, {Slot::kReferer}},
      {"cookie", Meaning::kSlot, {Slot::kCookies}},
      {"vhost", Meaning::kSlot, {Slot::kHost}},
      {"method", Meaning::kMethod, {Slot::kMethod, Slot::kRequest}},
      {"url", Meaning::kUrl, {Slot::kUrl, Slot::kRequest}},
      {"page", Meaning::kPage, {Slot::kUrl, Slot::kRequest}},
      {"path", Meaning::kPage, {Slot::kUrl, Slot::kRequest}},
      {"host", Meaning::kHost, {Slot::kHost, Slot::kUrl, Slot::kRequest}},
      {"query", Meaning::kQuery, {Slot::kQuery, Slot::kUrl, Slot::kRequest}},
      {"source", Meaning::kSource, {Slot::kReferer, Slot::kQuery, Slot::kUrl, Slot::kRequest}}};
  Field field{.name = std::string(name), .is_address = NamesAnAddress(name)};
  std::string plain = PlainName(name);
  if (TakeWord(name, "cookie.")) {
    field.meaning = Meaning::kCookie;
    field.sources = {Slot::kCookies};
    field.part = name;
    return field;
  }
  if (TakeWord(name, "query.")) {
    plain = "query";
    field.part = name;
  }
  for (const Known& known : known_fields) {
    if (known.plain_name != plain) continue;
    field.meaning = known.meaning;
    field.sources = known.sources;
  }
  return field;
}

Field Field::Named(std::string_view name, Schema& schema) {
  Field field = Meant(name);
  std::vector<std::string> names = {field.name};
  // The same, as nginx names them.
  if (field.meaning == Meaning::kQuery && !field.part.empty()) names.push_back("arg_" + field.part);
  if (name == "user") names.emplace_back("remote_user");
  if (name == "bytes") names.emplace_back("body_bytes_sent");
  if (field.meaning == Meaning::kSlot && field.sources.empty()) {
    names.push_back("http_" + field.name);
  }
  field.own_slot = schema.Add(names);
  return field;
}

bool Field::IsIn(const Record& record) const {
  return (own_slot && record.has(*own_slot)) ||
         std::ranges::any_of(sources, [&](std::size_t slot) { return record.has(slot); });
}

[[gnu::flatten]] void Request::Read(const Record& record) {
  record_ = &record;
  method_ = {};
  target_ = record[Slot::kRequest];
  if (target_.find(' ') != std::string_view::npos) {
    method_ = TakeUntil(target_, ' ');
    const std::size_t last = target_.rfind(' ');
    if (last != target_.npos && target_.substr(last).starts_with(" HTTP/")) {
      target_ = target_.substr(0, last);
    }
  }
  if (record.has(Slot::kMethod)) method_ = record[Slot::kMethod];
  // A request's line is the better, as nginx's $uri is what the path was rewritten to.
  if (record.has(Slot::kUrl) && !target_.starts_with('/')) target_ = record[Slot::kUrl];
  url_ = Url::Split(target_);
  if (url_.query.empty() && !MeansNothing(record[Slot::kQuery])) {
    url_.query = record[Slot::kQuery];
    Take(url_.query, '?');
  }
  is_asset_ = IsAsset(url_.path);
  if (record.has(Slot::kReferer)) {
    own_hosts_.Watch(record[Slot::kPeer], url_.path, is_asset_, record[Slot::kReferer]);
  }
}

std::string_view Request::Value(const Field& field, std::string& space) const {
  using Meaning = Field::Meaning;
  const Record& record = *record_;
  const bool has_own = field.own_slot && record.has(*field.own_slot);
  if (has_own && field.meaning != Meaning::kClient) return record[*field.own_slot];
  switch (field.meaning) {
    case Meaning::kSlot:
      return field.sources.empty() ? "" : record[field.sources.front()];
    case Meaning::kClient:
      return ChooseClient(record[has_own ? *field.own_slot : Slot::kPeer],
                          record[Slot::kForwardedFor], options_.trusted_proxies);
    case Meaning::kMethod:
      return method_;
    case Meaning::kUrl:
      return target_;
    case Meaning::kPage:
      return url_.path;
    case Meaning::kHost:
      return Host();
    case Meaning::kSource:
      return Source(space);
    case Meaning::kQuery:
      if (field.part.empty()) return url_.query;
      return PercentDecoded(FindParameter(url_.query, '&', field.part), space);
    case Meaning::kCookie:
      return FindParameter(record[Slot::kCookies], ';', field.part);
  }
  return {};
}

std::string_view Request::Host() const {
  const std::string_view host = url_.host.empty() ? (*record_)[Slot::kHost] : url_.host;
  return host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0));
}

std::string_view Request::Source(std::string& space) const {
  constexpr std::string_view kDirect = "(direct)";
  const std::string_view campaign = FindParameter(url_.query, '&', "utm_source");
  if (!campaign.empty()) return PercentDecoded(campaign, space);
  if (!record_->has(Slot::kReferer)) return {};
  const std::string_view referer = (*record_)[Slot::kReferer];
  if (MeansNothing(referer) || referer.starts_with('/')) return kDirect;
  const Url from = Url::Split(referer);
  const std::string_view host = PlainHost(from.host.empty() ? from.path : from.host, space);
  std::string_view own = Host();
  TakeWord(own, "www.");
  return EqualsIgnoringCase(host, own) || own_hosts_.Has(host) ? kDirect : host;
}

}  // namespace footfall::importer
