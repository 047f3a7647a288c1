with online_takings as (

    select * from {{ ref('stg_finance__online_takings') }}

),

store_takings as (

    select * from {{ ref('stg_finance__store_takings') }}

),

online_totals as (

    select
        product_id,
        sum(takings) as total
    from online_takings
    group by product_id

),

store_totals as (

    select
        product_id,
        sum(takings) as total
    from store_takings
    group by product_id

),

side_by_side as (

    select
        online_totals.product_id,
        online_totals.total as online_total,
        store_totals.total as store_total
    from online_totals
    inner join store_totals on online_totals.product_id = store_totals.product_id

)

select
    product_id,
    online_total,
    store_total,
    online_total - store_total as difference,
    case
        when online_total > store_total then 'online'
        when store_total > online_total then 'store'
        else 'tie'
    end as stronger_channel
from side_by_side
