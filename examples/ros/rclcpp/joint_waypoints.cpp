// Seats the plug of the `nominal` suite: the twin of ../joint_waypoints.py.

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include <nlohmann/json.hpp>
#include <rclcpp/rclcpp.hpp>
#include <sensor_msgs/msg/joint_state.hpp>
#include <std_msgs/msg/empty.hpp>
#include <std_msgs/msg/string.hpp>

using sensor_msgs::msg::JointState;
using std_msgs::msg::Empty;
using std_msgs::msg::String;

struct Waypoint {
  double time;
  std::array<double, 6> joints;
};

// From home to above the port, and down its axis.
constexpr std::array<Waypoint, 8> kWaypoints{{
    {0.0, {-0.15970, -1.35420, -1.66480, -1.69330, 1.5710, 1.41100}},
    {2.0, {-0.08375, -1.47203, -1.84002, -1.40034, 1.5708, 1.48705}},
    {3.0, {-0.08375, -1.49398, -1.92486, -1.29355, 1.5708, 1.48705}},
    {4.0, {-0.08375, -1.50749, -1.96049, -1.24441, 1.5708, 1.48705}},
    {4.3, {-0.08375, -1.51765, -1.98303, -1.21171, 1.5708, 1.48705}},
    {4.6, {-0.08375, -1.52884, -2.00486, -1.17868, 1.5708, 1.48705}},
    {4.9, {-0.08375, -1.54109, -2.02599, -1.14531, 1.5708, 1.48705}},
    {5.2, {-0.08375, -1.55442, -2.04639, -1.11157, 1.5708, 1.48705}},
}};
constexpr double kDone = 5.5;

class JointWaypoints : public rclcpp::Node {
 public:
  JointWaypoints() : Node("joint_waypoints") {
    const auto latched = rclcpp::QoS(1).transient_local();
    stages_ = create_publisher<String>("stage", 10);
    commands_ = create_publisher<JointState>("joint_command", 10);
    tasks_ = create_subscription<String>("task", latched, [this](const String& message) {
      const auto task = nlohmann::json::parse(message.data);
      trial_ = Trial{task.at("start_stamp").at("sec"), task.at("time_limit")};
    });
    finished_ = create_subscription<Empty>("finished", latched,
                                           [](const Empty&) { rclcpp::shutdown(); });
    ticks_ = create_subscription<JointState>("joint_states", 10,
                                             [this](const JointState& state) { on_tick(state); });
  }

 private:
  struct Trial {
    int start;
    double time_limit;
  };

  void on_tick(const JointState& state) {
    if (!trial_) return;  // the tick will be repeated
    const auto& stamp = state.header.stamp;
    const double time = stamp.sec - trial_->start + stamp.nanosec / 1e9;
    if (time < 0 || time >= trial_->time_limit) return;  // another trial's tick

    const auto to = std::find_if(kWaypoints.begin() + 1, kWaypoints.end() - 1,
                                 [time](const Waypoint& each) { return time < each.time; });
    const auto from = to - 1;
    const double part = std::min((time - from->time) / (to->time - from->time), 1.0);
    stages_->publish(String().set__data(time < kDone ? "INSERT" : "SUCCESS"));
    JointState command;
    command.header.stamp = stamp;
    command.name = state.name;
    for (size_t i = 0; i < to->joints.size(); ++i) {
      command.position.push_back(from->joints[i] + part * (to->joints[i] - from->joints[i]));
    }
    commands_->publish(command);
  }

  std::optional<Trial> trial_;
  rclcpp::Publisher<JointState>::SharedPtr commands_;
  rclcpp::Publisher<String>::SharedPtr stages_;
  rclcpp::SubscriptionBase::SharedPtr tasks_, finished_, ticks_;
};

int main(int argc, char** argv) {
  rclcpp::init(argc, argv);
  rclcpp::spin(std::make_shared<JointWaypoints>());
  rclcpp::shutdown();
}
