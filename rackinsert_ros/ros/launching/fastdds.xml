<?xml version="1.0" encoding="UTF-8"?>
<!-- A new participant often misses the reply of one that is already there, and then finds it only
     at its next announcement. By default that is up to 3 s later. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="rackinsert" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement>
          <initialAnnouncements>
            <count>20</count>
            <period><sec>0</sec><nanosec>100000000</nanosec></period>
          </initialAnnouncements>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
