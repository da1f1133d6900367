{# What the clocks in a time zone showed at an instant. #}
{% macro wall_clock(instant, zone) -%}
    {{ adapter.dispatch('classwatch_wall_clock', 'classwatch')(instant, zone | replace("'", "")) }}
{%- endmacro %}

{# UTC is several times quicker without ICU. #}
{% macro default__classwatch_wall_clock(instant, zone) -%}
    {% if zone == 'UTC' %}try(make_timestamp(epoch_us({{ instant }}))){% else %}timezone('{{ zone }}', {{ instant }}){% endif %}
{%- endmacro %}

{# Without the colon, CET would be taken for the abbreviation, which has no summer time. #}
{% macro postgres__classwatch_wall_clock(instant, zone) -%}
    ({{ instant }} at time zone '{{ ':' if '/' not in zone and zone != 'UTC' }}{{ zone }}')
{%- endmacro %}

{% macro spark__classwatch_wall_clock(instant, zone) -%}
    from_utc_timestamp({{ instant }}, '{{ zone }}')
{%- endmacro %}

{% macro from_epoch(seconds) -%}
    {{ adapter.dispatch('classwatch_from_epoch', 'classwatch')() }}({{ seconds }})
{%- endmacro %}

{% macro default__classwatch_from_epoch() %}to_timestamp{% endmacro %}
{% macro spark__classwatch_from_epoch() %}timestamp_seconds{% endmacro %}

{# ISO 8601, with or without an offset, as wall-clock time. Null where it is unreadable. #}
{% macro text_as_time(text, zone) -%}
    {{ adapter.dispatch('classwatch_text_as_time', 'classwatch')(text, zone) }}
{%- endmacro %}

{# The plain cast ignores whatever follows the clock, be it an offset or PM, so nothing may. #}
{% macro default__classwatch_text_as_time(text, zone) -%}
    case
        when {{ text }} not like '____-%' and {{ text }} not like '____/%' then null
        when regexp_matches({{ text }}, ':[\d.]+( ?(Z|UTC|GMT)|[+-]\d\d(:?\d\d)?| \w+/[\w/-]+)$')
            then {{ wall_clock('try_cast(' ~ text ~ ' as timestamptz)', zone) }}
        when regexp_full_match({{ text }}, '[\d/-]+([T ][\d:.]+)?') then try_cast({{ text }} as timestamp)
    end
{%- endmacro %}

{% macro postgres__classwatch_text_as_time(text, zone) -%}
    {% set iso %}^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?)?{% endset %}
    case
        when {{ text }} ~ '{{ iso }}$' then cast({{ text }} as timestamp)
        when {{ text }} ~ '{{ iso }} ?(Z|UTC|[+-]\d\d(:?\d\d)?)$' then {{ wall_clock('cast(' ~ text ~ ' as timestamptz)', zone) }}
    end
{%- endmacro %}

{% macro spark__classwatch_text_as_time(text, zone) -%}
    {% set time = 'try_cast(' ~ text ~ ' as timestamp)' %}
    case
        when {{ text }} rlike ':[0-9.]+ ?(Z|UTC|[+-][0-9:]+)$' then {{ wall_clock(time, zone) }}
        when {{ text }} rlike '^[0-9]+-' then {{ time }}
    end
{%- endmacro %}

{# Epoch seconds to nanoseconds. Their sizes tell them apart. #}
{% macro epoch_as_time(number, zone) -%}
    {% set seconds %}
        case
            {% for per_second in [1.0, 1e3, 1e6, 1e9] %}
                when {{ number }} between {{ 9e8 * per_second }} and {{ 9e10 * per_second }} then {{ number }} / {{ per_second }}
            {% endfor %}
        end
    {% endset %}
    {{ wall_clock(from_epoch(seconds), zone) }}
{%- endmacro %}
