{# Dispatched names start with classwatch_, since dbt looks for them in the user's project first. #}
{% macro as_double(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('classwatch_double', 'classwatch')() }})
{%- endmacro %}

{% macro default__classwatch_double() %}double precision{% endmacro %}
{% macro spark__classwatch_double() %}double{% endmacro %}

{% macro as_text(expression) -%}
    cast({{ expression }} as {{ adapter.dispatch('classwatch_text', 'classwatch')() }})
{%- endmacro %}

{% macro default__classwatch_text() %}text{% endmacro %}
{% macro spark__classwatch_text() %}string{% endmacro %}

{# Sort text by code point, so that ties break the same way on every engine. #}
{% macro by_code_point(text) -%}
    {{ text }} {{ adapter.dispatch('classwatch_collation', 'classwatch')() }}
{%- endmacro %}

{% macro default__classwatch_collation() %}{% endmacro %}
{% macro postgres__classwatch_collation() %}collate "C"{% endmacro %}

{# A bigint that tells rows apart, nulls included. #}
{% macro row_hash(values) -%}
    {{ adapter.dispatch('classwatch_row_hash', 'classwatch')(values) }}
{%- endmacro %}

{% macro default__classwatch_row_hash(values) -%}
    cast(hash({{ values | join(', ') }}) >> 1 as bigint)
{%- endmacro %}

{% macro postgres__classwatch_row_hash(values) -%}
    hashtextextended(cast(row({{ values | join(', ') }}) as text), 0)
{%- endmacro %}

{# xxhash64 skips nulls, so each value brings a flag that holds its place. #}
{% macro spark__classwatch_row_hash(values) -%}
    xxhash64({% for value in values %}{{ value }}, {{ value }} is null{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
