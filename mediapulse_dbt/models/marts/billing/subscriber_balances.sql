with credit_checks as (

    select * from {{ ref('int_credit_checks') }}

)

select
    subscriber_id,
    balance,
    open_invoices > 0 as has_open_invoices
from credit_checks
