#include "engine/parallel/ledger.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <mutex>
#include <utility>

namespace winnow {
namespace {

struct alignas(64) Account {
  Ledger ledger;
  Phase phase = Phase::idle;
  std::chrono::steady_clock::time_point since;

  void enter(Phase next) {
    if (next == phase) return;
    const auto now = std::chrono::steady_clock::now();
    ledger.seconds[std::to_underlying(phase)] += std::chrono::duration<double>(now - since).count();
    phase = next;
    since = now;
  }
};

std::mutex opening_an_account;
std::deque<Account> accounts;

Account& own_account() {
  thread_local Account* account = nullptr;
  if (account == nullptr) {
    const std::scoped_lock lock(opening_an_account);
    account = &accounts.emplace_back();
  }
  return *account;
}

}  // namespace

Ledger Ledger::so_far() {
  Ledger all;
  for (const Account& account : accounts) {
    std::ranges::transform(all.seconds, account.ledger.seconds, all.seconds.begin(), std::plus{});
    all.messages += account.ledger.messages;
    all.bytes += account.ledger.bytes;
  }
  return all;
}

void Ledger::count_message(Index bytes) {
  Ledger& own = own_account().ledger;
  ++own.messages;
  own.bytes += static_cast<double>(bytes);
}

Timed::Timed(Phase phase) : outer_(own_account().phase) {
  if (outer_ != Phase::idle || (phase != Phase::scoring && phase != Phase::updating))
    own_account().enter(phase);
}

Timed::~Timed() { own_account().enter(outer_); }

}  // namespace winnow
