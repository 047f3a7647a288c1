-- Every sale of the source is in staging, with the same amount and the same time.

select
    sale_id,
    sales_amount,
    sold_at
from {{ source('online', 'online_sales') }}
except all
select
    sale_id,
    sales_amount,
    sold_at
from {{ ref('stg_online_sales') }}
