// Gives the flags that were not typed their values from the environment, or else from the config file.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/henge/config_file.hpp"
#include "base/error.hpp"

namespace henge {

/// The keys are --url, --token-file, --ca-cert and the flags of `serve`. Another command takes those that it
/// has too. Afterwards an option's count() still tells whether it was typed.
class OuterSettings {
 public:
  /// Adds --config to the program and to all its commands.
  explicit OuterSettings(CLI::App& app) {
    const auto& serve = *app.get_subcommand("serve");
    for (const auto* option : serve.get_options()) {
      if (option != serve.get_help_ptr()) {
        const auto values = std::min(option->get_expected_max(), 2);
        keys_[option->get_single_name()] = std::array{Arity::Switch, Arity::One, Arity::List}.at(values);
      }
    }
    auto commands = app.get_subcommands({});
    commands.push_back(&app);
    for (auto* command : commands) {
      command->add_option("--config", file_, "A TOML file of settings; by default HENGE_CONFIG")
          ->type_name("FILE");
    }
    app.parse_complete_callback([this, &app] { applyTo(*app.get_subcommands().front()); });
  }

  OuterSettings(const OuterSettings&) = delete;
  OuterSettings& operator=(const OuterSettings&) = delete;

  /// Says after the message where the flags that it names got their values, unless they were typed.
  [[nodiscard]] std::string withOrigins(const std::string& message) const {
    std::string origins;
    for (const auto& [key, origin] : origins_) {
      if (namesFlag(message, "--" + key)) {
        origins += fmt::format(" (--{} is set by {})", key, origin);
      }
    }
    return message + origins;
  }

 private:
  static bool namesFlag(const std::string& message, const std::string& flag) {
    const auto at = message.find(flag);
    return at != std::string::npos && message[at + flag.size()] != '-';
  }

  [[nodiscard]] ConfigValues read() const {
    auto variables = keys_;
    variables["config"] = Arity::One;
    variables["token"] = Arity::One;
    auto settings = readEnvironment(variables);
    if (settings.erase("token") > 0) {
      // As a variable it wins over the config's file of a token. The command reads it by itself.
      settings.try_emplace("token-file");
    }
    const auto named = settings.extract("config");
    if (!file_.empty()) {
      settings.merge(readConfigFile(file_, keys_));
    } else if (named) {
      try {
        settings.merge(readConfigFile(named.mapped().values.front(), keys_));
      } catch (const Error& error) {
        fail(error.kind(), "{} (the file is named by {})", error.what(), named.mapped().origin);
      }
    }
    return settings;
  }

  void applyTo(CLI::App& command) {
    for (const auto& [key, setting] : read()) {
      auto* option = command.get_option_no_throw("--" + key);
      if (option != nullptr && option->count() == 0 && !setting.values.empty()) {
        origins_[key] = setting.origin;
        option->add_result(setting.values)->run_callback();
        option->clear();
      }
    }
  }

  ConfigKeys keys_{{"url", Arity::One}, {"token-file", Arity::One}, {"ca-cert", Arity::One}};
  std::string file_;
  std::map<std::string, std::string> origins_;
};

}  // namespace henge
