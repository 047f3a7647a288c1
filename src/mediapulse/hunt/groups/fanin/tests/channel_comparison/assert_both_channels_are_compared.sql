-- Each product with takings in either channel has a row, whose two totals add up to those takings.

with takings as (

    select * from {{ ref('stg_finance__online_takings') }}
    union all
    select * from {{ ref('stg_finance__store_takings') }}

)

select
    product_id,
    sum(takings) as total
from takings
group by product_id
except all
select
    product_id,
    online_total + store_total
from {{ ref('channel_comparison') }}
