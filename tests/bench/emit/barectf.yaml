%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
# The server example's Allocate record, for barectf.
trace:
  type:
    $include: [stdint.yaml]
    native-byte-order: little-endian
    clock-types:
      default: { $c-type: uint64_t }
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: default
        event-record-types:
          allocate:
            payload-field-type:
              class: structure
              members:
                - pool: uint32
                - size: uint32
                - address: uint64
