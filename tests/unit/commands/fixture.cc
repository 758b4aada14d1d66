#include "unit/commands/fixture.h"

#include <vector>

namespace footfall::test {

Reply CommandTest::RunWords(const Words& words) {
  dispatcher_.BeginBatch();
  dispatcher_.Execute(session_, std::vector<std::string_view>(words.begin(), words.end()));

  resp::Buffer& output = session_.reply.buffer();
  std::string_view bytes = output.view();
  Reply reply = TakeReply(bytes).value_or(Err("no reply"));
  EXPECT_EQ(bytes, "") << "more than one reply to " << words[0];
  output.Consume(output.size());
  return reply;
}

void CommandTest::AddVisitors(const std::string& key, const std::string& prefix, int count) {
  Words words = {"PFADD", key};
  for (int i = 0; i < count; ++i) words.push_back(prefix + std::to_string(i));
  EXPECT_EQ(RunWords(words).type, ':');
}

}  // namespace footfall::test
