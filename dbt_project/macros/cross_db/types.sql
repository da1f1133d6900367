{% macro as_double(expression) -%}
    cast({{ expression }} as {{ 'double' if target.type == 'spark' else 'double precision' }})
{%- endmacro %}

{% macro as_text(expression) -%}
    cast({{ expression }} as {{ 'string' if target.type == 'spark' else 'text' }})
{%- endmacro %}

{# Sort text by code point, so that ties break the same way on every engine. #}
{% macro by_code_point(text) -%}
    {{ text }}{{ ' collate "C"' if target.type == 'postgres' }}
{%- endmacro %}

{% macro without_zero_fraction(text) -%}
    regexp_replace({{ text }}, '^(-?[0-9]+)[.]0+$', '{{ "$1" if target.type == "spark" else "\\1" }}')
{%- endmacro %}
