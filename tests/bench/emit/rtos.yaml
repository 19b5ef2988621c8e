%YAML 1.2
--- !<tag:barectf.org,2020/3/config>
# The events of tests/portable/specs/rtos.lua, for barectf, with no padding and a short header.
trace:
  type:
    $include: [stdint.yaml, stdmisc.yaml]
    native-byte-order: little-endian
    $field-type-aliases:
      short: byte-packed-uint16
      words: { class: dynamic-array, element-field-type: byte-packed-uint32 }
    clock-types:
      default: { $c-type: uint32_t }
    data-stream-types:
      default:
        $is-default: true
        $default-clock-type-name: default
        $features:
          event-record:
            type-id-field-type: uint8
            timestamp-field-type: byte-packed-uint32
        event-record-types:
          switch:
            payload-field-type: { class: structure, members: [from: uint8, next: uint8, why: uint8] }
          raise:
            payload-field-type: { class: structure, members: [line: uint8] }
          clear:
            payload-field-type: { class: structure, members: [line: uint8] }
          lock:
            payload-field-type: { class: structure, members: [mutex: short, waited: short] }
          unlock:
            payload-field-type: { class: structure, members: [mutex: short, held: short] }
          print:
            payload-field-type: { class: structure, members: [level: uint8, text: string, values: words] }
          profile:
            payload-field-type: { class: structure, members: [task: uint8, chain: words] }
